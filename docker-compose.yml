# Set ELASTIC_PASSWORD, REDIS_PASSWORD and HOTTER_API_KEY in .env. See docs/operations.md.
name: hotter

x-hotter: &hotter
  build:
    context: .
    dockerfile: workers/Dockerfile
  init: true
  restart: unless-stopped
  volumes:
    - cache:/cache

x-cluster: &cluster
  HOTTER_ES_USERNAME: elastic
  HOTTER_ES_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}

x-broker: &broker
  HOTTER_BROKER: redis://:${REDIS_PASSWORD:?set it in .env, in letters and digits}@redis:6379/0

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 2m

services:
  elasticsearch:
    image: elasticsearch:9.1.3
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      <<: *check
      test: curl -fs -u "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=10s"

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      <<: *check
      test: redis-cli ping | grep -q PONG

  worker:
    <<: *hotter
    command: [hotter, worker, --url, "http://elasticsearch:9200", --concurrency, "${HOTTER_CONCURRENCY:-2}"]
    environment:
      <<: [*cluster, *broker]
    depends_on:
      elasticsearch: {condition: service_healthy}
      redis: {condition: service_healthy}
    stop_grace_period: 30s
    healthcheck:
      <<: *check
      test: python -m celery --app hotter_workers.app inspect ping --timeout 10 --destination "celery@$$(hostname)"

  beat:
    <<: *hotter
    command: [hotter, worker, --url, "http://elasticsearch:9200", --concurrency, "0", --beat]
    environment: *broker
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: python -c "import os, redis; redis.from_url(os.environ['HOTTER_BROKER']).ping()"

  service:
    <<: *hotter
    command: [hotter, serve, --index, "${HOTTER_INDEX:-pages}", --url, "http://elasticsearch:9200", --host, 0.0.0.0, --port, "8000", --wait]
    environment:
      <<: *cluster
      HOTTER_API_KEY: ${HOTTER_API_KEY:?set it in .env}
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      elasticsearch: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: python -c "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"

volumes:
  cache:
  elasticsearch:
  redis:

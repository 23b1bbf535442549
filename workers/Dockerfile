# One image for workers, beat and the service. Build it from the repository's root.
FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --create-home hotter \
    && install --directory --owner hotter /cache

USER hotter
ENV XDG_CACHE_HOME=/cache NUMBA_CACHE_DIR=/cache/numba
CMD ["hotter", "worker", "--beat"]

"""The store on Elasticsearch 8 or 9, or OpenSearch 2 or 3. It uses only what all four have in their core."""

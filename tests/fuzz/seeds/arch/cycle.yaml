base: other.yaml

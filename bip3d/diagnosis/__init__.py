"""The error report: why a model loses AP, as TIDE tells it for 2D boxes. docs/errors.md explains the causes."""

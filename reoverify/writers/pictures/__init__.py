"""Pictures of a model, by way of Graphviz."""

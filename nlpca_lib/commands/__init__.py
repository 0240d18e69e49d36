"""The `nlpca` command."""

"""Evaluation protocols, each paper's experiments, and verdicts on their claims."""

"""PNN and GRNN, the RBF network and the Kohonen map."""

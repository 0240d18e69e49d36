"""The multilayer perceptron, its delta rule, the gradient check and the trainers."""

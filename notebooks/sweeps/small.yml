# A first sweep: how far do the Kohonen map's results move with the seed?
#   nlpca batch small.yml --out small
notebook: 06_som
grid:
  seed: [0, 1, 2, 3]

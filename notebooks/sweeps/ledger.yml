# The seed sweep behind the ledger: does each claim's verdict depend on the seed?
notebook: 09_what_held_up
grid:
  seed: [0, 1, 2, 3, 4]

# conda env create -f environment.yml && conda activate nlpca-paper && nlpca paper
name: nlpca-paper
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numpy=2.4
  - scipy=1.17
  - scikit-learn=1.9
  - pip
  - pip:
      - -e .

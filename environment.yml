# From the checkout: conda env create -f environment.yml && conda activate w2vlab
name: w2vlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numba>=0.62
  - numpy>=2
  - pandas>=2.2
  - holoviews>=1.23
  - panel>=1.9.4,<1.13
  - linkify-it-py<3
  - jupyterlab
  - pip
  - pip:
      # The package itself, and whatever pyproject.toml asks for beyond the list above.
      - -e .

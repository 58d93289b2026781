# The libraries from conda-forge. Afterwards, `pip install ".[course]"` adds the package and the rest.
name: infoclust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13  # the lowest that the package supports, so this set-up also tests Colab's
  - h5py
  - ipykernel
  - ipywidgets
  - jinja2
  - joblib
  - jupyterlab
  - jupytext
  - lxml
  - matplotlib-base
  - nbconvert-core
  - numba
  - numpy
  - pandas
  - papermill
  - pip
  - pooch
  - pot
  - pyarrow
  - pytorch-cpu>=2.13
  - regex
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn-base
  - threadpoolctl
  - tqdm
  - xlsxwriter

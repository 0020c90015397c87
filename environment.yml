# For macOS, Windows and Linux with no compiler. In this folder:
#     micromamba create -f environment.yml      (or: conda env create -f environment.yml)
name: tabletop
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13  # the newest for which conda-forge builds PyBullet
  - pybullet>=3.25
  - pip
  - pip:
      # The rest has wheels, and pyproject.toml lists it.
      - --editable .[video]

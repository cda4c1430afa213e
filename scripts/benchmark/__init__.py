"""Times Halo FX beside its peers. From the project's root: python -m scripts.benchmark [SUITE ...]"""

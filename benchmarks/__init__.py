"""firth beside its peers. Run each from the project's root: python -m benchmarks.NAME DATA_FOLDER [ROW ...]."""

import numpy as np
import pytest
import scipy.sparse

from firth.engine import Engine
from firth.vectors import svd


def sparse(n_rows, n_columns, density=0.03):
    matrix = scipy.sparse.random(n_rows, n_columns, density, "csr", np.float32, np.random.default_rng(0))
    return (scipy.sparse.diags(np.arange(1, n_rows + 1) ** -0.3) @ matrix).astype(np.float32)


def factorise(matrix, rank, n_jobs=1, seed=0):
    with Engine(n_jobs) as engine:
        return svd.truncated_svd(matrix, rank, seed, engine)


@pytest.mark.parametrize("width", [1, 16, 37])
def test_product_is_scipys(width, monkeypatch):
    monkeypatch.setattr(svd, "_CELLS_IN_A_SHARD", 50)
    matrix, dense = sparse(90, 70), np.random.default_rng(1).normal(size=(70, width))
    with Engine(2) as engine:
        np.testing.assert_allclose(svd.product(matrix, dense, engine), matrix @ dense, atol=1e-5)


@pytest.mark.parametrize("shape", [(40, 60), (60, 40), (700, 800), (800, 700)])
def test_factors_are_lapacks_with_fixed_signs(shape):
    matrix = sparse(*shape)
    left, values, right = np.linalg.svd(matrix.toarray().astype(np.float64), full_matrices=False)
    signs = np.sign(left[np.abs(left).argmax(axis=0), np.arange(len(values))])
    found = factorise(matrix, 10)
    np.testing.assert_allclose(found.values, values[:10], rtol=1e-5)
    np.testing.assert_allclose(found.left, (left * signs)[:, :10], atol=2e-3)
    np.testing.assert_allclose(found.right, (right.T * signs)[:, :10], atol=2e-3)


@pytest.mark.parametrize("size", [30, 900])
@pytest.mark.parametrize("rank", [0, 3])
def test_dimensions_past_the_rank_are_zero(size, rank):
    dense = np.zeros((size, size))
    dense[:20, :20] = np.random.default_rng(0).random((20, rank)) @ np.random.default_rng(1).random((rank, 20))
    left, values, right = factorise(scipy.sparse.csr_matrix(dense), 8)
    np.testing.assert_allclose(left * values @ right.T, dense, atol=1e-4)
    assert np.count_nonzero(values) == rank
    assert not left[:, rank:].any()


def test_equal_singular_values_are_all_found():
    left, values, _ = factorise(2 * scipy.sparse.identity(900), 40)
    np.testing.assert_allclose(values, 2, rtol=1e-5)
    np.testing.assert_allclose(left.T @ left, np.eye(40), atol=1e-5)


def test_threads_change_no_bit(monkeypatch):
    monkeypatch.setattr(svd, "_CELLS_IN_A_SHARD", 1000)
    monkeypatch.setattr(svd, "_ROWS_IN_A_SLAB", 128)
    for one, other in zip(factorise(sparse(700, 800), 10, 1), factorise(sparse(700, 800), 10, 3), strict=True):
        assert one.tobytes() == other.tobytes()

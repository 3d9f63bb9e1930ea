"""The hidden cases, which decide the mark.

Entries stay away from zero and have both signs. A matrix is symmetric only where the question says
so. A case that a wrong answer could pass (one entry, a tiny step) makes a second call that it
cannot.
"""

import numpy as np
import pytest

from grader import assert_close, count_lines

# Wide enough for a derivative that was found by central differences.
DERIVATIVE = 1e-6
# Each case calls the function once for each of its lengths.
LENGTHS = [(1, 4), (2, 6), (3,), (9,)]
# (rows, features). Two rows would hide a missing 2/N.
DATA = [(7, 1), (3, 4), (24, 3), (9, 2)]
MANY_ROWS, SPARE_LINES = 200, 100


def entries(rng, *shape):
    """Of size 0.5 to 3, and as near to half of them negative as can be."""
    signs = rng.permutation(np.resize([-1.0, 1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(0.5, 3, shape)


def regression(rng, rows, features):
    X = np.column_stack([np.ones(rows), entries(rng, rows, features)])
    return entries(rng, features + 1), X, 2 * entries(rng, rows)


def importance(rng, rows):
    """Their mean is well above 1, so dividing by their sum is not dividing by N."""
    return rng.uniform(1.2, 4, rows)


def curved_map(rng, outputs, inputs):
    """A function whose every output bends with every input, returning its Jacobian too."""
    A, B, shift = (
        entries(rng, outputs, inputs),
        entries(rng, outputs, inputs),
        entries(rng, outputs),
    )

    def g(point):
        point = np.asarray(point, float).reshape(inputs)
        angles = A @ point + shift
        return np.sin(angles) + B @ point, np.cos(angles)[:, None] * A + B

    return g


def curved_score(rng, inputs):
    scale, centre = entries(rng, inputs), entries(rng, inputs)

    def h(point):
        offset = np.asarray(point, float).reshape(inputs) - centre
        height = np.sqrt(1 + offset**2)
        return float(scale @ height), scale * offset / height

    return h


@pytest.mark.question("inner_product")
@pytest.mark.parametrize("lengths", LENGTHS)
def test_inner_product(student, reference, rng, lengths):
    for n in lengths:
        u, v = entries(rng, n), entries(rng, n)
        for other in (v, -v):
            assert_close(student.inner_product(u, other), reference.inner_product(u, other))


@pytest.mark.question("outer_product")
@pytest.mark.parametrize("shapes", [[(2, 5)], [(6, 3)], [(4, 4)], [(1, 3), (3, 1), (3, 2)]])
def test_outer_product(student, reference, rng, shapes):
    for m, n in shapes:
        u, v = entries(rng, m), entries(rng, n)
        assert_close(student.outer_product(u, v), reference.outer_product(u, v))


@pytest.mark.question("l1_norm")
@pytest.mark.parametrize("lengths", LENGTHS)
def test_l1_norm(student, reference, rng, lengths):
    for n in lengths:
        x = entries(rng, n)
        assert_close(student.l1_norm(x), reference.l1_norm(x))


@pytest.mark.question("l2_norm")
@pytest.mark.parametrize("lengths", LENGTHS)
def test_l2_norm(student, reference, rng, lengths):
    for n in lengths:
        x = entries(rng, n)
        assert_close(student.l2_norm(x), reference.l2_norm(x))


@pytest.mark.question("linf_norm")
@pytest.mark.parametrize(("n", "scale"), [(3, 1), (4, 0.1), (6, 1), (9, 10)])
def test_linf_norm(student, reference, rng, n, scale):
    x = scale * np.append(rng.uniform(4, 6), entries(rng, n - 1))
    # The largest entry comes first, last, second and alone, and with either sign.
    for each in (x, -x[::-1], -np.abs(np.roll(x, 1)), -x[:1]):
        assert_close(student.linf_norm(each), reference.linf_norm(each))


@pytest.mark.question("numerical_jacobian")
@pytest.mark.parametrize(
    "calls",
    [
        [(4, 2, 0.1)],
        [(2, 3, 0.3)],
        [(3, 3, 1e-4), (3, 3, 0.05)],
        [(1, 3, 0.2), (3, 1, 0.01), (3, 2, 0.15)],
    ],
)
def test_numerical_jacobian(student, reference, rng, calls):
    for outputs, inputs, step in calls:
        g = curved_map(rng, outputs, inputs)
        arguments = (lambda point, g=g: g(point)[0]), entries(rng, inputs), step
        expected = reference.numerical_jacobian(*arguments)
        assert_close(student.numerical_jacobian(*arguments), expected, atol=DERIVATIVE)


@pytest.mark.question("linear_form")
@pytest.mark.parametrize("lengths", LENGTHS)
def test_linear_form(student, reference, rng, lengths):
    for n in lengths:
        w, x = entries(rng, n), entries(rng, n)
        assert_close(student.linear_form(w, x), reference.linear_form(w, x), atol=DERIVATIVE)


@pytest.mark.question("linear_map")
@pytest.mark.parametrize("shapes", [[(2, 5)], [(6, 3)], [(4, 4)], [(1, 3), (3, 1), (3, 2)]])
def test_linear_map(student, reference, rng, shapes):
    for m, n in shapes:
        A, x = entries(rng, m, n), entries(rng, n)
        assert_close(student.linear_map(A, x), reference.linear_map(A, x), atol=DERIVATIVE)


@pytest.mark.question("squared_norm")
@pytest.mark.parametrize("lengths", LENGTHS)
def test_squared_norm(student, reference, rng, lengths):
    for n in lengths:
        x = entries(rng, n)
        assert_close(student.squared_norm(x), reference.squared_norm(x), atol=DERIVATIVE)


@pytest.mark.question("quadratic_form")
@pytest.mark.parametrize("lengths", LENGTHS)
def test_quadratic_form(student, reference, rng, lengths):
    for n in lengths:
        # Lifting one triangle keeps every entry off the diagonal far from its mirror image.
        A, x = entries(rng, n, n) / 3 + 3 * np.tri(n, k=-1), entries(rng, n)
        assert_close(student.quadratic_form(A, x), reference.quadratic_form(A, x), atol=DERIVATIVE)


@pytest.mark.question("symmetric_form")
@pytest.mark.parametrize("lengths", LENGTHS)
def test_symmetric_form(student, reference, rng, lengths):
    for n in lengths:
        A, x = entries(rng, n, n), entries(rng, n)
        S = np.triu(A) + np.triu(A, 1).T
        assert_close(student.symmetric_form(S, x), reference.symmetric_form(S, x), atol=DERIVATIVE)


@pytest.mark.question("chain_rule")
@pytest.mark.parametrize("shapes", [[(5, 2)], [(2, 4)], [(3, 3)], [(1, 3), (3, 1), (4, 3)]])
def test_chain_rule(student, reference, rng, shapes):
    for m, n in shapes:
        arguments = curved_score(rng, m), curved_map(rng, m, n), entries(rng, n)
        expected = reference.chain_rule(*arguments)
        assert_close(student.chain_rule(*arguments), expected, atol=DERIVATIVE)


@pytest.mark.question("mse_chain")
@pytest.mark.parametrize(("rows", "features"), DATA)
def test_mse_chain(student, reference, rng, rows, features):
    arguments = regression(rng, rows, features)
    assert_close(student.mse_chain(*arguments), reference.mse_chain(*arguments), atol=DERIVATIVE)


@pytest.mark.question("expanded_loss")
@pytest.mark.parametrize(("rows", "features"), DATA)
def test_expanded_loss(student, reference, rng, rows, features):
    theta, X, y = regression(rng, rows, features)
    arguments = theta, X.T @ X, X.T @ y, float(y @ y), rows
    expected = reference.expanded_loss(*arguments)
    assert_close(student.expanded_loss(*arguments), expected, atol=DERIVATIVE)


def check_vectorised(function, right, few, many):
    """Values and lines in one case, so that neither the given loop nor a constant earns marks."""
    for arguments in (few, many):
        assert_close(function(*arguments), right(*arguments))
    assert count_lines(function, *many) <= count_lines(function, *few) + SPARE_LINES, "It loops."


@pytest.mark.question("weighted_mse")
@pytest.mark.parametrize(("rows", "features"), DATA)
def test_weighted_mse(student, reference, rng, rows, features):
    few, many = ((*regression(rng, n, features), importance(rng, n)) for n in (rows, MANY_ROWS))
    check_vectorised(student.weighted_mse, reference.weighted_mse, few, many)
    if rows == 7:
        # A small loss, since rounding a large one stays within the tolerance.
        theta, X, y, c = few
        small = theta / 100, X, y / 100, c
        assert_close(student.weighted_mse(*small), reference.weighted_mse(*small))


@pytest.mark.question("weighted_gram")
@pytest.mark.parametrize(("rows", "features"), DATA)
def test_weighted_gram(student, reference, rng, rows, features):
    few, many = ((regression(rng, n, features)[1], importance(rng, n)) for n in (rows, MANY_ROWS))
    check_vectorised(student.weighted_gram, reference.weighted_gram, few, many)

"""Run each export of a formula in its own language."""

import ctypes
import re
import subprocess
import uuid

import numpy as np
import sympy


def python(formula, X, folder):
    scope = {}
    exec(formula.to_code("python"), scope)
    assert scope["INPUTS"] == list(formula.inputs)
    return scope["predict"](X)


def c(formula, X, folder):
    source, library = folder / "model.c", folder / f"{uuid.uuid4().hex}.so"  # a path is loaded only once
    source.write_text(formula.to_code("c"))
    flags = ["-std=c99", "-Wall", "-Werror", "-pedantic", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, source, "-o", library, "-lm"], check=True)
    loaded = ctypes.CDLL(str(library))
    names = (ctypes.c_char_p * len(formula.inputs)).in_dll(loaded, "predict_inputs")
    assert tuple(name.decode() for name in names) == formula.inputs
    loaded.predict.restype = ctypes.c_double
    results = np.empty((len(X), formula.n_outputs))
    values = [loaded.predict(x.ctypes, y.ctypes) for x, y in zip(np.ascontiguousarray(X, float), results)]
    return np.array(values) if formula.n_outputs == 1 else results


def excel(formula, X, folder):
    """Follows the spreadsheet's grammar, in which ^ is a power and = a comparison."""
    functions = {name.upper(): getattr(np, name) for name in ("exp", "sin", "cos", "tan", "tanh", "sqrt", "abs")}
    functions |= {"LN": np.log, "MIN": np.minimum, "MAX": np.maximum, "IF": np.where, "ISNUMBER": np.isfinite}
    functions |= {"ISLOGICAL": lambda x: np.zeros(len(x), bool)}
    functions |= {"AND": lambda *tests: np.all(tests, axis=0), "OR": lambda *tests: np.any(tests, axis=0)}
    letters = ["", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    addresses = [f"{first}{second}2" for first in letters for second in letters[1:]]
    columns = list(np.asarray(X, float).T)
    for cell in formula.to_code("excel").split("\t"):
        assert cell[0] == "=" and len(cell) <= 8192
        assert not re.search(r"(^|[=(,])-[A-Z(]", cell), "a spreadsheet reads -A2^2 as (-A2)^2"
        text = cell[1:].replace("^", "**").replace("=", "==").replace("<>", "!=").replace('""', "nan")
        columns.append(eval(text, functions | {"nan": np.nan} | dict(zip(addresses, columns))) + np.zeros(len(X)))
    return columns[-1] if formula.n_outputs == 1 else np.transpose(columns[-formula.n_outputs :])


def symbolic(formula, X, folder):
    values = dict(zip(sympy.symbols(f"v:{len(formula.inputs)}"), np.asarray(X, float).T))
    safe = {sympy.Symbol(name): symbol for name, symbol in zip(formula.inputs, values)}
    for equation in formula.sympy(inline=False):
        with sympy.core.parameters.distribute(False):
            expression = equation.rhs.xreplace(safe)
        result = sympy.lambdify(list(values), expression)(*values.values()) + np.zeros(len(X))
        safe[equation.lhs] = sympy.Symbol(f"v{len(values)}")
        values[safe[equation.lhs]] = result
    results = list(values.values())[-formula.n_outputs :]
    return results[0] if formula.n_outputs == 1 else np.transpose(results)


EXPORTS = [python, c, excel, symbolic]

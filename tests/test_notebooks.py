"""The notebooks run from top to bottom with no network, and are kept fit to hand out."""

import ast
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
OFFLINE = """
import sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("localhost", "127.0.0.1"):
        raise RuntimeError(f"The notebook looked up {arguments[0]}")

sys.addaudithook(refuse)
"""
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_there_are_five():
    assert [path.name[0] for path in NOTEBOOKS] == list("12345")


@each_notebook
def test_it_is_fit_to_hand_out(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert re.search(r"\*\*.+\?\*\*", notebook.cells[0].source), "It opens with a question"
    assert notebook.cells[-1].source.startswith("## Exercises")
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(notebook))

    code = "\n".join(cell.source for cell in code_cells(notebook))
    assert code.count("# Real data:") == 1
    nodes = list(ast.walk(ast.parse(code)))
    names = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    names += [node.name for node in nodes if isinstance(node, ast.alias)]
    assert not [name for name in names if name.startswith("_")]


@each_notebook
def test_it_runs_offline_and_draws(path, tmp_path):
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(OFFLINE))
    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": tmp_path}}).execute()

    # The first two cells only set things up.
    outputs = [output for cell in code_cells(notebook)[2:] for output in cell.outputs]
    assert not [output.evalue for output in outputs if output.output_type == "error"]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    assert any("holoviews_exec" in kind for output in outputs for kind in output.get("data", ()))
    assert not list(tmp_path.iterdir()), "It leaves no file beside itself"

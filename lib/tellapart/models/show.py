"""A model as text, Graphviz or JSON, for people to read."""

from collections.abc import Iterator
from typing import Literal

from tellapart.errors import counted, listed, printable
from tellapart.models.model import Json, Model
from tellapart.records.output import json_lines

_DEEPEST_INDENT = 30
_MOST_COUNTS = 6


def show(model: Model, format: Literal["text", "dot", "json"]) -> bytes:
    facts = {"kind": model.kind, "labels": model.labels, **model.describe()}
    if format == "json":
        features = model.file.header["features"]
        return json_lines([{**facts, "features": features, "options": model.options}])
    lines = _dot(facts) if format == "dot" else map(printable, _text(facts))
    return "".join(line + "\n" for line in lines).encode()


def _counts(node: Json) -> str:
    counts = sorted(node["counts"].items(), key=lambda pair: -pair[1])
    return listed((f"{label} {count:.10g}" for label, count in counts), _MOST_COUNTS)


def _decision(node: Json) -> str:
    return (
        f"split on {node['feature']}, gain {node['gain']:.4f}"
        if "feature" in node
        else f"-> {node['label']}"
    )


def _rule(rule: Json) -> str:
    return f"{rule['label']} {rule['weight']:+.3f} on {rule['share']:.1%} of rows"


def _text(facts: Json) -> Iterator[str]:
    titles = {"tree": "A decision tree", "markov": "Letter chains"}
    title = titles.get(facts["kind"]) or f"Boosted trees, {counted(facts['rounds'], 'round')},"
    yield f"{title} for {counted(len(facts['labels']), 'label')}: {', '.join(facts['labels'])}"
    if facts.get("importances"):
        yield from ("", "Feature importance")
        yield from (f"  {share:6.1%}  {name}" for name, share in facts["importances"].items())
    if "nodes" in facts:
        yield from ("", "Tree, with counts, and gains in bits")
        for node in facts["nodes"]:
            indent = "| " * min(node["depth"], _DEEPEST_INDENT) + f"({node['depth']}) " * (
                node["depth"] > _DEEPEST_INDENT
            )
            yield (
                f"  {indent}{node['condition'] or 'all rows'}  [{_counts(node)}]  {_decision(node)}"
            )
    if facts.get("rules"):
        yield from ("", "Weightiest rules, in log odds")
        yield from (
            f"  {_rule(rule)} if {' and '.join(rule['conditions'])}" for rule in facts["rules"]
        )
    for chain in facts.get("chains", ()):
        alias = "" if chain["name"] == chain["answer"] else f", answered as {chain['answer']}"
        yield from ("", f"{chain['name']}{alias} (log prior {chain['prior']:.2f})")
        yield f"  words:    {' '.join(chain['words'])}"
        yield f"  letters:  {' '.join(chain['letter_groups'])}"
    if facts.get("licence"):
        yield from ("", f"Licence: {facts['licence']}. Trained on:")
        yield from (f"  {credit}" for credit in facts["credits"])


def _label(*lines: str) -> str:
    """Lines as a Graphviz label, in which nothing of a user's text has a meaning."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return (
        '[label="' + "\\n".join(printable(line[:200]).translate(escapes) for line in lines) + '"]'
    )


def _dot(facts: Json) -> Iterator[str]:
    yield "digraph model {"
    yield f"  rankdir={'TB' if 'nodes' in facts else 'LR'};"
    yield '  node [shape=box, style=rounded, fontname="sans-serif"]; edge [fontname="sans-serif"];'
    for node in facts.get("nodes", ()):
        yield f"  n{node['node']} {_label(_decision(node), _counts(node))};"
        if node["parent"] is not None:
            yield f"  n{node['parent']} -> n{node['node']} {_label(node['condition'])};"
    sources = [(rule["conditions"], rule["label"], _rule(rule)) for rule in facts.get("rules", ())]
    for chain in facts.get("chains", ()):
        sources.append(
            (
                [" ".join(chain["words"]), " ".join(chain["letter_groups"])],
                chain["answer"],
                chain["name"],
            )
        )
    if "nodes" not in facts:
        yield from (
            f"  l{place} {_label(label)} [shape=ellipse];"
            for place, label in enumerate(facts["labels"])
        )
    for place, (lines, label, edge) in enumerate(sources):
        yield f"  s{place} {_label(*lines)};"
        yield f"  s{place} -> l{facts['labels'].index(label)} {_label(edge)};"
    yield "}"

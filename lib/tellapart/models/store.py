"""Opening a model by path or by built-in name."""

from tellapart.errors import TellapartError, ensure
from tellapart.models.file import DAMAGE, ModelFile, read_model_file
from tellapart.models.model import Model
from tellapart.records.files import source_name
from tellapart.records.settings import locate

BUILT_IN = ("languages", "origins")


def model_path(name: str) -> str:
    return locate(name, "a model", BUILT_IN, ".jsonl")


def load_model(name: str) -> Model:
    file = read_model_file(model_path(name))
    try:
        return _from_file(file)
    except DAMAGE as error:
        raise TellapartError(
            f"{source_name(name)}: the model was altered or damaged ({error!r}). "
            "Restore the file, or train it again"
        ) from None


def _from_file(file: ModelFile) -> Model:
    # Each kind loads only its own code, which shortens a short run.
    if file.header["kind"] == "markov":
        from tellapart.models.markov import MarkovModel

        return MarkovModel(file)
    from tellapart.models.forest import ForestModel

    ensure(file.header["kind"] in ("tree", "ada"), "an unknown kind of model")
    return ForestModel(file).check()

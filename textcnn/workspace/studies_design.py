"""From "vary this" to a Plan in which the runs differ fairly, and really differ."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from textcnn.config import (
    CORPUS_VECTORS,
    MODES,
    PRESETS,
    SETTINGS,
    RunConfig,
    configure,
    parse_setting,
)
from textcnn.data import splits
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import N_, Message, UserError
from textcnn.runs.records import Info
from textcnn.workspace.studies.plan import (
    NO_VECTORS,
    READY,
    Plan,
    Settings,
    Variant,
    parsed_settings,
)

MOST_VARIANTS = 24
USUAL_RATES = {"adam": 0.001, "adadelta": 1.0, "sgd": 0.5}
_SWITCHES = {
    "word2vec": (N_("No word2vec"), N_("With word2vec")),
    "l2": (N_("No L2"), N_("With L2")),
    "dropout": (N_("No dropout"), N_("With dropout")),
    "decay": (N_("No rate decay"), N_("With rate decay")),
}
_TEXTS_SAMPLED = 2000


class _Source(NamedTuple):
    name: str
    origin: str
    dim: int


def plan_study(
    dataset: Dataset,
    vary: Mapping[str, Sequence[Any] | str] | None = None,
    *,
    ready: str = "",
    preset: str = "default",
    settings: Mapping[str, Any] | None = None,
    seeds: int = 3,
    folds: int = 0,
    keep_weights: bool = False,
) -> Plan:
    """Every combination of the values in `vary` (lists, or text with commas), or one of READY."""
    from textcnn.training.job import new_info

    fixed = parsed_settings(
        {name: value for name, value in (settings or {}).items() if value is not None}
    )
    base = new_info(dataset, configure(preset, **fixed), "")
    if folds:
        for number in (0, folds - 1):
            splits.require_trainable(splits.fold(dataset, folds, number))
    rows = len(dataset.rows(Split.TRAIN))
    batches = math.ceil(rows / base.config.batch_for(rows))
    if ready and vary:
        raise UserError("Choose a ready-made study or settings to vary, not both.")
    wanted = _ready_made(ready, base.config, batches) if ready else _combinations(vary or {})

    configs = [_configure(preset, fixed, changes) for _title, changes in wanted]
    configs, about_unit = _cut_alike(configs, base.language)
    varied = {name for _title, changes in wanted for name in changes}
    given = [each.vectors for each in configs if each.vectors not in ("", CORPUS_VECTORS)]
    sample = tuple(dataset.texts[:: len(dataset) // _TEXTS_SAMPLED + 1])
    sources = {name: _source(name, _changed(name), sample) for name in given}
    variants: dict[RunConfig, Variant] = {}
    for (title, changes), config in zip(wanted, configs, strict=True):
        # With another size, rand would differ from the pretrained modes in two ways at once.
        if config.vectors in sources or (sources and "dim" not in varied):
            source = sources.get(config.vectors) or next(iter(sources.values()))
            config = replace(config, dim=source.dim)
        variants.setdefault(config, Variant(changes, config, title))
    if len(variants) == 1 < len(wanted):
        raise UserError(
            "These values of {names} all give the same run. Choose values that differ; "
            "pretrained vectors bring their own size.",
            names=", ".join(sorted(varied)),
        )

    base = replace(base, dataset=dataset.id, preset=preset, keep_weights=keep_weights)
    notes = [
        *about_unit,
        *_about_vectors(list(variants), sources),
        *_about_rates(list(variants), varied, fixed),
        *_unconnected(list(variants), varied, base, batches),
    ]
    origins = {source.name: source.origin for source in sources.values()}
    if any(config.teacher for config in configs):
        origins["unlabelled"] = dataset.id  # other unlabelled texts make it another study
    plan = Plan(base, tuple(variants.values()), 1, folds, ready, origins, tuple(notes))
    return plan.repeated(seeds)


def _combinations(vary: Mapping[str, Sequence[Any] | str]) -> list[tuple[str, Settings]]:
    choices = {}
    for name, values in vary.items():
        if isinstance(values, str):
            values = [each.strip() for each in re.split("[,，、]", values) if each.strip()]
        choices[name] = list(dict.fromkeys(parse_setting(name, value) for value in values))
        if not choices[name]:
            raise UserError("Give the values of {name} to compare, with commas between.", name=name)
    if (count := math.prod(map(len, choices.values()))) > MOST_VARIANTS:
        raise UserError(
            "These values make {count:,} combinations, and the limit is {most}. Vary fewer.",
            count=count,
            most=MOST_VARIANTS,
        )
    return [("", dict(zip(choices, values, strict=True))) for values in product(*choices.values())]


def _ready_made(name: str, base: RunConfig, batches: int) -> list[tuple[str, Settings]]:
    """Titles with their changes. `batches` is the number in an epoch."""
    if name not in READY:
        raise UserError(
            'There is no ready-made study "{name}". Choose from: {names}.',
            name=name,
            names=", ".join(READY),
        )
    if name == "modes":
        return _combinations({"mode": MODES})
    if name == "pooling":  # after Zhang and Wallace (2015)
        return _combinations({each: SETTINGS[each].choices for each in ("pooling", "activation")})
    covers = "all" if base.optimizer == "sgd" else "layers"
    on: dict[str, Settings] = {
        "word2vec": {"mode": "non-static", "vectors": CORPUS_VECTORS},
        "l2": {"l2": base.l2} if base.l2 else {"l2": 1e-4, "l2_covers": covers},
        "dropout": {"dropout": base.dropout or 0.5},
        # A stair of the preset's 1,000 steps would outlast the training on small data.
        "decay": {"decay": min(base.decay, 0.9), "decay_steps": batches},
    }
    off: dict[str, Settings] = {
        "word2vec": {"mode": "rand"},
        "l2": {"l2": 0.0},
        "dropout": {"dropout": 0.0},
        "decay": {"decay": 1.0},
    }
    if name in _SWITCHES:
        return list(zip(_SWITCHES[name], (off[name], on[name]), strict=True))
    none = {setting: value for changes in off.values() for setting, value in changes.items()}
    return [(N_("All four off"), none), *((_SWITCHES[each][1], none | on[each]) for each in on)]


def _configure(preset: str, fixed: Settings, changes: Settings) -> RunConfig:
    wanted = fixed | changes
    if wanted.get("vectors") == NO_VECTORS:
        wanted |= {"mode": "rand", "vectors": ""}
    elif "vectors" in changes and "mode" not in changes and fixed.get("mode") == "rand":
        del wanted["mode"]  # so that the vectors are used
    if wanted.get("teacher") == NO_VECTORS:
        wanted["teacher"] = ""
    if changes.get("optimizer") not in (None, PRESETS[preset].config.optimizer):
        wanted.setdefault("learning_rate", USUAL_RATES[changes["optimizer"]])
    return configure(preset, **wanted)


def _cut_alike(configs: list[RunConfig], language: str) -> tuple[list[RunConfig], list[Message]]:
    """Left to itself, a run chooses words or characters by its vectors and its number of texts."""
    unsettled = [config for config in configs if config.unit == "auto"]
    ways = {(config.for_texts(language, 0).unit, bool(config.teacher)) for config in unsettled}
    if language != "zh" or len(ways) < 2:
        return configs, []
    pinned = [replace(each, unit="words") if each in unsettled else each for each in configs]
    return pinned, [Message("All runs cut Chinese into words, so that they read the same tokens.")]


def _changed(vectors: str) -> float:
    from textcnn.vectors.uploads import path_of

    path = path_of(vectors)
    return path.stat().st_mtime if path.exists() else 0


@lru_cache(8)
def _source(vectors: str, changed: float, texts: tuple[str, ...]) -> _Source:
    """Also shows, before anything is queued, that the vectors can be read and fit the texts."""
    from textcnn.text.tokenizer import Tokenizer
    from textcnn.vectors.sources import load_vectors

    config = configure(vectors=vectors)
    corpus = Tokenizer(config).corpus(texts)
    found = load_vectors(config, corpus.words, corpus)
    return _Source(found.name, found.origin, found.vectors.shape[1])


def _about_vectors(configs: list[RunConfig], sources: dict[str, _Source]) -> Iterator[Message]:
    for name, _origin, dim in sources.values():
        yield Message("Pretrained vectors: {name}, {dim} numbers a word.", name=name, dim=dim)
    used = {config.vectors for config in configs}
    if CORPUS_VECTORS in used:
        yield Message("Vectors: word2vec, learnt from the training texts in each run.")
    sizes = {config.dim for config in configs}
    if "" in used and len(used) > 1 and len(sizes) == 1:
        yield Message("Random vectors get the same size, {dim}.", dim=sizes.pop())


def _about_rates(configs: list[RunConfig], varied: set[str], fixed: Settings) -> Iterator[Message]:
    if "optimizer" not in varied or "learning_rate" in varied:
        return
    if "learning_rate" in fixed:
        yield Message(
            "You fixed the learning rate at {rate:g} for all optimizers, and it can suit only some "
            "of them. Leave it unset to give each its usual rate.",
            rate=fixed["learning_rate"],
        )
    else:
        rates = {config.optimizer: config.learning_rate for config in configs}
        listed = ", ".join(f"{name} {rate:g}" for name, rate in rates.items())
        yield Message("Each optimizer gets its usual learning rate: {rates}.", rates=listed)


def _unconnected(
    configs: list[RunConfig], varied: set[str], base: Info, batches: int
) -> Iterator[Message]:
    """A switch that does nothing would look like proof that the thing it names does nothing."""
    decays = any(c.decay < 1 and c.decay_steps < c.epochs * batches for c in configs)
    corpus = any(config.vectors == CORPUS_VECTORS for config in configs)
    tunes = any(config.mode in ("non-static", "multichannel") for config in configs)
    needs = [
        (
            ("decay", "decay_steps"),
            decays,
            Message("no run reaches a stair at which the rate falls"),
        ),
        (("l2_covers",), any(config.l2 for config in configs), Message("the L2 penalty is 0")),
        (("word2vec",), corpus, Message("no run uses word2vec from the corpus")),
        (
            ("unlabelled",),
            corpus or any(config.teacher for config in configs),
            Message("no run uses word2vec from the corpus"),
        ),
        (
            ("spelling_start",),
            any(config.mode == "rand" for config in configs),
            Message("every run starts from given vectors"),
        ),
        (("fine_tuning",), tunes, Message("no run trains given vectors")),
        (
            ("vector_rate", "adversarial"),
            any(config.mode != "static" and config.vector_strength for config in configs),
            Message("no run trains its vectors"),
        ),
        (("unit", "dictionary"), base.language == "zh", Message("the texts are not Chinese")),
    ]
    for names, met, reason in needs:
        for name in sorted(varied.intersection(names)) if not met else ():
            label = Message(SETTINGS[name].label)
            yield Message(
                "“{setting}” can change little or nothing here: {reason}.",
                setting=label,
                reason=reason,
            )

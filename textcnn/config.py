"""Every setting of a run, and the presets. Forms, commands and run.json derive from it."""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from textcnn.messages import N_, UserError

MODES = ("rand", "static", "non-static", "multichannel")
CORPUS_VECTORS = "corpus"
MAX_BANKS = 8
MAX_DICTIONARY_WORDS = 100_000
_FEW_FOR_WORDS = 5000  # texts; with fewer, most Chinese words of a new text are unknown
_QUOTED = 80  # characters of a refused value


@dataclass(frozen=True)
class Setting:
    """How one field of RunConfig is shown and checked."""

    group: str
    label: str
    help: str
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = math.inf


def _setting(default: Any, group: str, label: str, help: str, **bounds: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(group, label, help, **bounds)})


def _rows(table: str) -> tuple[str, ...]:
    """The names in one of network.py's tables. Importing it would make every command load torch."""
    source = ast.parse((Path(__file__).parent / "model" / "network.py").read_bytes())
    for line in source.body:
        match line:
            case ast.Assign([ast.Name(name)], ast.Dict(keys)) if name == table:
                return tuple(str(key.value) for key in keys if isinstance(key, ast.Constant))
    raise LookupError(f"network.py needs a line that begins: {table} = {{")


MODEL, TEXT, START = N_("Model"), N_("Text"), N_("Starting weights")
OPTIMIZER, REGULARIZATION, RUN = N_("Optimizer"), N_("Regularization"), N_("Run")
DISTRIBUTIONS = ("uniform", "normal", "truncated", "xavier")


@dataclass(frozen=True)
class RunConfig:
    """With a data set, this fixes a run. Build one with `configure`."""

    # fmt: off
    mode: str = _setting(
        "rand", MODEL, N_("Embedding mode"),
        N_("Word vectors start at random (rand), are given and frozen (static), given and trained "
           "(non-static), or both at once (multichannel)."),
        choices=MODES)
    vectors: str = _setting(
        "", MODEL, N_("Word vectors"),
        N_("A file, a hub model, a catalogue name, or corpus for word2vec on the training texts."))
    teacher: str = _setting(
        "", MODEL, N_("Teacher"),
        N_("A sentence encoder that labels the unlabelled texts, for the TextCNN to learn from."))
    widths: tuple[int, ...] = _setting(
        (1, 2, 3, 4), MODEL, N_("Filter widths"),
        N_("How many neighbouring words each bank of filters sees at once."),
        low=1, high=20)
    filters: int = _setting(
        100, MODEL, N_("Filters per width"),
        N_("Each filter learns to detect one kind of phrase."),
        low=1, high=2000)
    dim: int = _setting(
        128, MODEL, N_("Vector size"),
        N_("Numbers per word; pretrained vectors bring their own size."),
        low=1, high=2048)
    padding: str = _setting(
        "full", MODEL, N_("Padding"),
        N_("With valid, windows stay inside the text; with full, they also hang over both ends."),
        choices=("full", "valid"))
    pooling: str = _setting(
        "max", MODEL, N_("Pooling"),
        N_("A filter passes on its strongest window (max), or the mean of all its windows."),
        choices=_rows("POOLINGS"))
    activation: str = _setting(
        "relu", MODEL, N_("Activation function"),
        N_("What becomes of a window's score: relu cuts it off at zero, tanh squeezes it between "
           "−1 and 1, and identity leaves it alone."),
        choices=_rows("ACTIVATIONS"))

    unit: str = _setting(
        "auto", TEXT, N_("Chinese tokens"),
        N_("Cut Chinese into words with jieba, or into single characters; auto takes characters "
           "where texts are too few to learn words from."),
        choices=("auto", "words", "characters"))
    lowercase: bool = _setting(
        True, TEXT, N_("Ignore case"),
        N_("Treat Good and good as one word."))
    stop_words: bool = _setting(
        False, TEXT, N_("Remove stop words"),
        N_("Leave out the commonest function words; negations stay."))
    strip_html: bool = _setting(
        False, TEXT, N_("Remove HTML tags"),
        N_("Leave out markup such as line-break tags."))
    mask_numbers: bool = _setting(
        False, TEXT, N_("Mask numbers"),
        N_("Treat every number as the same word."))
    mask_addresses: bool = _setting(
        False, TEXT, N_("Mask addresses"),
        N_("Treat every web address as one word, and every email address as another."))
    hide_private: bool = _setting(
        True, TEXT, N_("Hide contact details"),
        N_("Email addresses and numbers of seven or more digits never enter the vocabulary."))
    dictionary: tuple[str, ...] = _setting(
        (), TEXT, N_("User dictionary"),
        N_("Chinese words that are never cut apart."))
    vocabulary: int = _setting(
        100_000, TEXT, N_("Vocabulary size"),
        N_("Only this many of the commonest training words get a vector of their own."),
        low=1, high=2_000_000)
    word2vec: str = _setting(
        "skip-gram", TEXT, N_("word2vec method"),
        N_("For corpus vectors: predict context from a word (skip-gram) or the reverse (cbow)."),
        choices=("skip-gram", "cbow"))
    unlabelled: str = _setting(
        "", TEXT, N_("Unlabelled text"),
        N_("A file of further texts, one a line, for corpus vectors or a teacher to learn from."))

    vector_start: str = _setting(
        "normal", START, N_("Vector distribution"),
        N_("How words without a given vector start."),
        choices=DISTRIBUTIONS)
    vector_scale: float = _setting(
        0.1, START, N_("Vector scale"),
        N_("The bound of a uniform start, the deviation of a normal one, or Xavier's gain."),
        high=10)
    spelling_start: bool = _setting(
        True, START, N_("Start from the spelling"),
        N_("In rand mode, words that share letters start with similar random vectors, and common "
           "words with longer ones."))
    unknown_scale: float = _setting(
        0.0, START, N_("Scale of unknown words"),
        N_("Outside training, a word with no vector gets fixed random numbers up to this size; "
           "0 gives it zeros."),
        high=10)
    filter_start: str = _setting(
        "xavier", START, N_("Filter distribution"),
        N_("How the filters' weights start."),
        choices=DISTRIBUTIONS)
    filter_scale: float = _setting(
        1.0, START, N_("Filter scale"),
        N_("The bound of a uniform start, the deviation of a normal one, or Xavier's gain."),
        high=10)
    output_start: str = _setting(
        "xavier", START, N_("Output distribution"),
        N_("How the output layer's weights start."),
        choices=DISTRIBUTIONS)
    output_scale: float = _setting(
        0.0, START, N_("Output scale"),
        N_("The bound of a uniform start, the deviation of a normal one, or Xavier's gain."),
        high=10)
    bias_start: float = _setting(
        0.0, START, N_("Starting bias"),
        N_("The value at which every bias starts."),
        low=-10, high=10)
    prior_start: bool = _setting(
        True, START, N_("Start from the class shares"),
        N_("The output bias starts at how common each class is, so that a text with no known word "
           "gets the commonest."))

    optimizer: str = _setting(
        "adam", OPTIMIZER, N_("Optimizer"),
        N_("The rule that turns gradients into changes of the weights."),
        choices=("adam", "adadelta", "sgd"))
    learning_rate: float = _setting(
        0.001, OPTIMIZER, N_("Learning rate"),
        N_("The size of a step; usual values are 0.001 for adam, 1 for adadelta and 0.5 for sgd."),
        low=1e-8, high=1000)
    vector_rate: float = _setting(
        2.0, OPTIMIZER, N_("Rate of the vectors"),
        N_("The word vectors learn at this multiple of the learning rate."),
        high=100)
    fine_tuning: float = _setting(
        0.4, OPTIMIZER, N_("Fine-tuning strength"),
        N_("Given vectors are good already, so their rate and their adversarial push are "
           "multiplied by this."),
        high=1)
    decay: float = _setting(
        1.0, OPTIMIZER, N_("Rate decay"),
        N_("The learning rate is multiplied by this at each stair; 1 keeps it constant."),
        low=0.01, high=1)
    decay_steps: int = _setting(
        1000, OPTIMIZER, N_("Steps per stair"),
        N_("How many batches pass between two decays of the learning rate."),
        low=1, high=10**9)
    batch_size: int = _setting(
        0, OPTIMIZER, N_("Batch size"),
        N_("How many texts each step learns from; 0 takes 64, or fewer where texts are scarce."),
        high=8192)

    dropout: float = _setting(
        0.3, REGULARIZATION, N_("Dropout"),
        N_("The share of pooled features that is hidden at random in each step."),
        high=0.95)
    word_dropout: float = _setting(
        0.06, REGULARIZATION, N_("Word dropout"),
        N_("The share of words that is treated as unknown, at random, in each epoch."),
        high=0.95)
    adversarial: float = _setting(
        0.15, REGULARIZATION, N_("Adversarial push"),
        N_("Each step also learns from trainable vectors pushed by this share of their length in "
           "the direction that raises the loss; it doubles the time, and 0 is off."),
        high=1)
    label_smoothing: float = _setting(
        0.1, REGULARIZATION, N_("Label smoothing"),
        N_("The share of each target that is spread over all classes, against overconfidence."),
        high=0.9)
    l2: float = _setting(
        0.0, REGULARIZATION, N_("L2 penalty"),
        N_("Adds this times half the sum of the squared weights to the loss."),
        high=1)
    l2_covers: str = _setting(
        "output", REGULARIZATION, N_("L2 covers"),
        N_("The output layer with its bias, the weights of both layers, or those and the word "
           "vectors (all, with sgd only)."),
        choices=("output", "layers", "all"))
    max_norm: float = _setting(
        0.0, REGULARIZATION, N_("Norm cap"),
        N_("Each class's output weights are scaled back to this length after a step; 0 is no cap."),
        high=1000)
    focus: float = _setting(
        0.0, REGULARIZATION, N_("Focus"),
        N_("Penalises an answer that is spread over many filters, so that a few readable ones "
           "carry it; 0 is off."),
        high=10)
    averaging: float = _setting(
        0.995, REGULARIZATION, N_("Weight averaging"),
        N_("Score and keep a running average of the filters and output layer, which retains this "
           "share per step; 0 is off."),
        high=0.9999)
    balance: float = _setting(
        0.5, REGULARIZATION, N_("Class balancing"),
        N_("Rare classes weigh more in the loss: 0 not at all, 1 until all classes count alike."),
        high=1)

    epochs: int = _setting(
        25, RUN, N_("Most epochs"),
        N_("The most passes over the training texts; the best one on the dev split is kept."),
        low=1, high=1000)
    patience: int = _setting(
        4, RUN, N_("Patience"),
        N_("Stop after this many epochs without a better dev score; 0 never stops early."),
        high=1000)
    least_steps: int = _setting(
        800, RUN, N_("Fewest steps"),
        N_("Patience cannot end training sooner, and a small dev split cannot choose the epoch "
           "alone; 0 turns both off."),
        high=10**6)
    seed: int = _setting(
        0, RUN, N_("Seed"),
        N_("Fixes the starting weights, the order of batches and dropout, but never the split."),
        high=2**31 - 1)
    device: str = _setting(
        "auto", RUN, N_("Device"),
        N_("auto takes an NVIDIA GPU (cuda), else the processor (cpu); mps is an Apple GPU."),
        choices=("auto", "cpu", "cuda", "mps"))
    fast: bool = _setting(
        True, RUN, N_("Fast path"),
        N_("Off trains the same model with the plain PyTorch step, which is many times slower."))
    # fmt: on

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, parse_setting(name, getattr(self, name)))
        if not 1 <= len(self.widths) <= MAX_BANKS:
            raise UserError("Choose between 1 and {most} filter widths.", most=MAX_BANKS)
        if self.l2 and self.l2_covers == "all" and self.optimizer != "sgd":
            raise UserError(
                "L2 on the word vectors needs sgd. Choose sgd, or let L2 cover the layers."
            )
        if self.l2 * self.learning_rate * max(self.vector_rate, 1) >= 1:
            raise UserError("The L2 penalty times the learning rate must be less than 1.")

    def batch_for(self, rows: int) -> int:
        """The batch size for this many training rows."""
        # With only a few steps an epoch, the epochs would run out before anything is learnt.
        return self.batch_size or min(max(rows // 40, 2), 64)

    def for_texts(self, language: str, rows: int) -> "RunConfig":
        """With `unit` settled for this many texts to learn from. Unsettled, auto cuts words."""
        knows_words = self.dictionary or self.vectors not in ("", CORPUS_VECTORS)
        if self.unit == "auto" and language == "zh" and rows < _FEW_FOR_WORDS and not knows_words:
            return replace(self, unit="characters")
        return self

    @property
    def vector_strength(self) -> float:
        """The factor on `vector_rate` and `adversarial` in this mode."""
        return 1 if self.mode == "rand" else self.fine_tuning

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(RunConfig)}
_TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def parse_setting(name: str, value: Any) -> Any:
    """A checked value of the setting's type, from that type, from JSON or from typed text."""
    if name not in SETTINGS:
        raise UserError(
            'There is no setting "{name}". The settings are: {names}.',
            name=name,
            names=", ".join(SETTINGS),
        )
    default, setting = getattr(RunConfig, name), SETTINGS[name]
    if isinstance(default, tuple):
        if isinstance(value, str):
            value = re.findall(r"[^\s,，、+]+" if name == "widths" else r"[^\s,，、]+", value)
        items = value if isinstance(value, list | tuple) else [value]
        if len(items) > MAX_DICTIONARY_WORDS:
            raise UserError(
                "{name} is past its limit of {most:,} entries. Use fewer.",
                name=name,
                most=MAX_DICTIONARY_WORDS,
            )
        if name == "widths":
            return tuple(_number(name, item, int) for item in items)
        return tuple(map(str, items))
    if isinstance(default, bool):
        return _TRUTH[_choice(name, str(value).lower(), tuple(_TRUTH))]
    if isinstance(default, str):
        return _choice(name, str(value), setting.choices) if setting.choices else str(value or "")
    return _number(name, value, type(default))


def _choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise UserError(
            '{name} cannot be "{value}". Choose from: {choices}.',
            name=name,
            value=value[:_QUOTED],
            choices=", ".join(choices),
        )
    return value


def _number(name: str, value: Any, kind: type[float]) -> float:
    setting = SETTINGS[name]
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    facts = {"name": name, "value": str(value)[:_QUOTED], "low": setting.low, "high": setting.high}
    if not setting.low <= number <= setting.high:
        raise UserError('{name} must be a number from {low} to {high}, not "{value}".', **facts)
    if kind(number) != number:
        raise UserError('{name} must be a whole number, not "{value}".', **facts)
    return kind(number)


@dataclass(frozen=True)
class Preset:
    summary: str
    config: RunConfig


# What no published recipe has: the extras of the default, and early stopping.
_PLAIN = RunConfig(
    widths=(3, 4, 5), padding="valid", dropout=0, word_dropout=0, label_smoothing=0, averaging=0,
    balance=0, patience=0, filter_start="normal", filter_scale=0.1, output_start="normal",
    output_scale=0.1, vector_start="normal", vector_scale=0.1, dim=128, filters=128, batch_size=64,
    vector_rate=1, fine_tuning=1, decay=1, epochs=25, adversarial=0, prior_start=False,
    hide_private=False, least_steps=0, unit="words", spelling_start=False,
)  # fmt: skip

PRESETS = {
    "default": Preset(N_("The most accurate recipe here, and quick."), RunConfig()),
    "legible": Preset(
        N_("A few readable filters carry each answer, at a small cost in accuracy."),
        RunConfig(focus=0.2, filters=32, dropout=0.2),
    ),
    "kim2014": Preset(
        N_("Kim's 2014 paper: Adadelta, dropout and a norm cap."),
        # Kim scales at test time, so his cap of 3 is 1.5 under PyTorch's inverted dropout.
        replace(
            _PLAIN, dim=300, filters=100, padding="full", vector_start="uniform", vector_scale=0.25,
            filter_start="uniform", filter_scale=0.01, output_scale=0, dropout=0.5, max_norm=1.5,
            optimizer="adadelta", learning_rate=1, batch_size=50, unknown_scale=0.25,
        ),
    ),
    "britz2015": Preset(
        N_("The widely copied TensorFlow version: Adam and dropout."),
        replace(
            _PLAIN, vector_start="uniform", vector_scale=1, filter_start="truncated",
            output_start="xavier", output_scale=1, bias_start=0.1, dropout=0.5, learning_rate=1e-3,
        ),
    ),
    "sgd": Preset(
        N_("A common tutorial recipe: plain SGD, a decaying rate and L2 on all weights."),
        replace(_PLAIN, optimizer="sgd", learning_rate=0.1, decay=0.9, l2=1e-4, l2_covers="all"),
    ),
    "diagram": Preset(
        N_("The usual teaching figure: five numbers a word and six filters."),
        replace(_PLAIN, dim=5, widths=(2, 3, 4), filters=2, learning_rate=1e-2, batch_size=32),
    ),
}  # fmt: skip


def configure(preset: str = "default", /, **settings: Any) -> RunConfig:
    """A preset with changes; None leaves a setting alone.

    Vectors imply the non-static mode, and a mode that needs vectors implies the corpus's.
    """
    base = PRESETS[_choice("preset", preset, tuple(PRESETS))].config
    changes = {
        name: parse_setting(name, value) for name, value in settings.items() if value is not None
    }
    mode = changes.setdefault("mode", "non-static" if changes.get("vectors") else "rand")
    changes["vectors"] = "" if mode == "rand" else changes.get("vectors") or CORPUS_VECTORS
    return replace(base, **changes)


# Earlier formats lack these settings, and trained as these values do.
_SINCE_FORMAT_2 = {"unknown_scale": 0, "prior_start": False, "fine_tuning": 1}
_SINCE_FORMAT_3 = {
    "hide_private": False, "pooling": "max", "activation": "relu", "least_steps": 0,
    "spelling_start": False,
}  # fmt: skip


def config_from_json(stored: Mapping[str, Any]) -> RunConfig:
    settings = _SINCE_FORMAT_2 | _SINCE_FORMAT_3 | dict(stored)
    return RunConfig(**{name: parse_setting(name, value) for name, value in settings.items()})

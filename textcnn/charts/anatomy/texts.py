"""The words in the anatomy picture. Its script fills in the fields."""

from textcnn.messages import N_, _

TEXTS = {
    "alt": N_("The network, from the words of the sentence to its class probabilities"),
    "play": N_("Play"),
    "pause": N_("Pause"),
    "back": N_("Step back (←)"),
    "forward": N_("Step forward (→)"),
    "speed": N_("Playing speed"),
    "download": N_("Download as a picture"),
    "chooseFilter": N_("Filter, most influential first"),
    "chooseClass": N_("Class to explain"),
    "openFilter": N_("Open this filter on the Filters page"),
    "reset": N_("Back to the most influential"),
    "hint": N_("Point at any cell to see where it came from. ← and → slide the filter."),
    "matrix": N_("Word matrix"),
    "banks": N_("Filter banks"),
    "maps": N_("Feature maps"),
    "vector": N_("Feature vector"),
    "output": N_("Output layer"),
    "parameters": N_("{count} parameters"),
    "filterCount": N_("{count} filters"),
    "filtersShown": N_("{shown} of {count} filters"),
    "classesShown": N_("{shown} of {count} classes"),
    "valid": N_("n − h + 1 windows each; {counted}"),
    "full": N_("n + h − 1 windows each, with padding; {counted}"),
    "filled": N_("n − h + 1 windows each, padded up to one; {counted}"),
    "numbers": N_("{count} numbers"),
    "filter": N_("Filter {number}"),
    "padding": N_("padding"),
    "trained": N_("trained"),
    "frozen": N_("frozen"),
    "window": N_("window"),
    "weights": N_("weights"),
    "weight": N_("weight"),
    "products": N_("products"),
    "sums": N_("sums"),
    "score": N_("score"),
    "bias": N_("bias"),
    "activation": N_("activation"),
    "share": N_("share"),
    "logit": N_("logit"),
    "probability": N_("probability"),
    "others": N_("{count} others"),
    "windows": N_("windows"),
    "total": N_("sum"),
    "allClasses": N_("sum over all classes"),
    "windowTitle": N_("{filter} · window {window} of {count}"),
    "winnerTitle": N_("{filter} · window {window} of {count}, the winner"),
    "productNote": N_("“{word}”, number {column}: {sum}"),
    "weightNote": N_("Slot {slot}, weight {column}: {value}"),
    "wordTitle": N_("“{word}” · token {position} of {count}"),
    "wordNote": N_("Looked up in the table of word vectors. Number {column} is {value}."),
    "unknownNote": N_("The model does not know this word, so its vector is all zeros."),
    "noiseNote": N_("The model does not know this word, so its vector is fixed random numbers."),
    "paddingNote": N_("Padding is a vector of zeros. It lets a window hang over an end."),
    "silentNote": N_("Its pooled activation is zero, so this filter adds nothing."),
    "featureTitle": N_("{filter} · its share of “{label}”"),
    "logitTitle": N_("The logit of “{label}”"),
    "logitNote": N_("The bias, plus each filter's pooled activation times its weight."),
    "probabilityTitle": N_("The probability of “{label}”"),
    "softmaxNote": N_("Softmax: the classes share out 100% between them."),
    "sigmoidNote": N_("Sigmoid: each label stands alone. This one is given above logit {value}."),
}

_MAX = {
    "pool": N_("Max-pool"),
    "counted": N_("the winner is framed"),
    "pooled": N_("maximum"),
    "poolTitle": N_("{filter} · max-pool over {count} windows"),
    "poolNote": N_("Only the maximum goes on, from “{phrase}”. The mean is just for comparison."),
    "compared": N_("mean"),
    "comparedTitle": N_("{filter} · mean of {count} windows"),
    "comparedNote": N_(
        "The network does not use the mean: in a long text it dilutes a good match."
    ),
    "featureNote": N_("Its best window is “{phrase}”."),
}
_MEAN = {
    "pool": N_("Mean-pool"),
    "counted": N_("all of them count"),
    "pooled": N_("mean"),
    "poolTitle": N_("{filter} · mean-pool over {count} windows"),
    "poolNote": N_("All windows count, not only the strongest, “{phrase}”."),
    "compared": N_("maximum"),
    "comparedTitle": N_("{filter} · maximum of {count} windows"),
    "comparedNote": N_("The network does not use the maximum: all windows count alike."),
    "featureNote": N_("All windows count, not only the strongest, “{phrase}”."),
}
_OWN = _MAX | {
    "pool": N_("Pooling"),
    "counted": N_("any of them may count"),
    "pooled": N_("pooled"),
    "poolTitle": N_("{filter} · pooling over {count} windows"),
    "poolNote": N_("The pooling in network.py decides how much each window counts."),
}
# By `Model.pooling`. Beside the pooled number stands what another pooling would give.
POOLING_TEXTS = {"max": _MAX, "mean": _MEAN, "": _OWN}

# In the order of assets/diagram.json.
_TINY_COLUMNS = N_("good"), N_("bad"), N_("not"), N_("very"), N_("but")
_TINY_ROLES = (
    N_("praise"), N_("blame"), N_("not + good"), N_("not + bad"), N_("but + good"), N_("but + bad"),
)  # fmt: skip


def tiny_meanings() -> dict[str, list[str]]:
    """What each number of a word and each filter of the tiny model was set to stand for."""
    return {"columns": list(map(_, _TINY_COLUMNS)), "roles": list(map(_, _TINY_ROLES))}

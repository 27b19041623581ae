"""A tiny BERT with random weights. Texts that share words get like encodings."""

import string

WORDS = ["really", "good", "quite", "bad", "film", *"好吃难手机不很"]


def write_tiny_bert(folder, seed=0):
    import torch
    from tokenizers import BertWordPieceTokenizer
    from transformers import BertConfig, BertModel

    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *letters]
    pieces += [f"##{letter}" for letter in letters]
    config = BertConfig(
        vocab_size=len(pieces), hidden_size=32, num_hidden_layers=1, num_attention_heads=2,
        intermediate_size=32, max_position_embeddings=64,
    )  # fmt: skip
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        BertModel(config).save_pretrained(folder)
    tokenizer = BertWordPieceTokenizer({piece: id for id, piece in enumerate(pieces)})
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder

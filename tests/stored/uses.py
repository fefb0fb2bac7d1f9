"""What is asked of stored weights, in code that release 0.1.0 runs too."""

import numpy as np

from compmath import dl
from compmath.dl import models, nn

IDS = np.array([[1, 4, 2, 0], [3, 3, 1, 2]])
ROWS = np.sin(np.arange(32.0)).reshape(2, 4, 4)
IMAGES = np.sin(np.arange(384.0)).reshape(2, 3, 8, 8)
TEXT = "¿El niño mira?\n  La niña mira 12 veces.<fin> El niño mira."

SIZES = (5, 6, 4, 2, 1)
MODELS = {
    "gpt2": (lambda: models.GPT(5, 6, 4, 2, 2).float(), [IDS]),
    "rotary": (lambda: models.GPT(*SIZES, positions="rotary"), [IDS]),
    "post-norm": (lambda: models.GPT(*SIZES, norm_first=False, activation="relu"), [IDS]),
    "sinusoidal": (lambda: models.GPT(*SIZES, positions="sinusoidal"), [IDS]),
    "bert": (lambda: models.BERT(*SIZES, type_vocab_size=3), [IDS]),
    "translator": (lambda: models.EncoderDecoder(*SIZES, target_vocab_size=7), [IDS, IDS]),
    "basic": (lambda: models.ResNet("basic", [1, 1], [2, 4], 2, labels="ab"), [IMAGES]),
    "bottleneck": (lambda: models.ResNet("bottleneck", [1], [8], 3, small_images=True), [IMAGES]),
}
LAYERS = {
    "Linear": (lambda: nn.Linear(4, 3), [ROWS]),
    "Embedding": (lambda: nn.Embedding(5, 3), [IDS]),
    "PReLU": (nn.PReLU, [ROWS]),
    "Conv2d": (lambda: nn.Conv2d(3, 2, 3, stride=3), [IMAGES]),
    "BatchNorm1d": (lambda: nn.Sequential(nn.Linear(4, 2), nn.BatchNorm1d(2)), [ROWS[0]]),
    "BatchNorm2d": (lambda: nn.BatchNorm2d(3), [IMAGES[..., :2, :2]]),
    "LayerNorm": (lambda: nn.LayerNorm(4), [ROWS]),
    "RNN": (lambda: nn.RNN(4, 2), [ROWS]),
    "LSTM": (lambda: nn.LSTM(4, 2, 2, bidirectional=True), [ROWS]),
    "GRU": (lambda: nn.GRU(4, 2), [ROWS]),
    "RNNCell": (lambda: nn.RNNCell(4, 2), [ROWS[0]]),
    "LSTMCell": (lambda: nn.LSTMCell(4, 2), [ROWS[0]]),
    "GRUCell": (lambda: nn.GRUCell(4, 2), [ROWS[0]]),
    "LearnedPositions": (lambda: nn.LearnedPositions(6, 4), [ROWS]),
    "MultiheadAttention": (lambda: nn.MultiheadAttention(4, 2), [ROWS] * 3),
    "TransformerEncoderLayer": (lambda: nn.TransformerEncoderLayer(4, 2, 6), [ROWS]),
    "TransformerDecoderLayer": (lambda: nn.TransformerDecoderLayer(4, 2, 6), [ROWS] * 2),
}


def output(module, inputs):
    with dl.evaluating(module):
        given = module(*inputs)
    return np.asarray((given[0] if isinstance(given, tuple) else given).data).ravel().tolist()


def reading(tokenizer):
    ids = [int(i) for i in tokenizer.encode(TEXT + " Ünico")]
    return [tokenizer.vocab_size, ids, list(tokenizer.tokens(ids)), tokenizer.decode(ids)]

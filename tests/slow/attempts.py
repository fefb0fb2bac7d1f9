"""Attempts, model-written and model-labelled, in the format of `benchmarks.diagnosis`."""

ATTEMPTS = {
    "301_3_two": """
def perceptron(xs, ys, eta, epochs):
    n, d = xs.shape
    pesos = np.zeros(d)
    sesgo = 0.0
    for epoca in range(epochs):
        for i in range(n):
            z = np.dot(pesos, xs[i]) + sesgo
            pred = 1 if z >= 0 else 0
            err = pred - ys[i]  # WRONG
            pesos += eta * err * xs[i]
            sesgo = eta * err  # WRONG
    return pesos, sesgo
""",
    "302_0": """
def sig(t):
    return 1 / 1 + np.exp(-t)  # WRONG

def mlp(x, w1, b1, w2, b2):
    hidden = []
    for j in range(len(b1)):
        s = b1[j]
        for k in range(len(x)):
            s += w1[j, k] * x[k]
        hidden.append(max(s, 0))
    out = w2 @ np.array(hidden) + b2
    return sig(out)
""",
    "303_3": """
def slopes(z, alpha):
    sig = 1 / (1 + np.exp(-z))
    d_sig = sig * (1 - sig)
    t = np.tanh(z)
    d_tanh = 1 / np.cos(z) ** 2  # WRONG
    d_leaky = np.ones_like(z, dtype=float)
    d_leaky[z <= 0] = alpha
    return d_sig, d_tanh, d_leaky
""",
    "304_2": """
def cross_entropy(logits, labels):
    N, K = logits.shape
    m = np.max(logits, axis=1)  # WRONG
    lse = m + np.log(np.sum(np.exp(logits - m), axis=1, keepdims=True))
    probs = np.exp(logits - lse)
    onehot = np.eye(K)[labels]
    loss = np.sum(onehot * (lse - logits)) / N
    grad = (probs - onehot) / N
    return loss, grad
""",
    "305_0": """
def backprop(x, y, w1, b1, w2, b2):
    z1 = w1.dot(x) + b1
    h = np.where(z1 > 0, z1, 0)
    z2 = w2.dot(h) + b2
    p = 1 / (1 + np.exp(-z2))
    dz2 = -y / p + (1 - y) / (1 - p)  # WRONG
    dw2 = dz2[:, None] * h[None, :]
    dh = w2[0] * dz2
    dz1 = dh * (z1 > 0)
    dw1 = dz1[:, None] * x[None, :]
    return dw1, dz1, dw2, dz2
""",
    "306_1": """
def adjoints(size, arrows):
    g = [0.0] * size
    g[size - 1] = 1.0
    for k in range(len(arrows) - 1, -1, -1):
        dst, src, local = arrows[k]  # WRONG
        g[src] = g[src] + local * g[dst]
    return np.array(g)
""",
    "308_right": """
def _norm(x, eje, eps):
    mu = np.mean(x, axis=eje, keepdims=True)
    var = np.mean((x - mu) ** 2, axis=eje, keepdims=True)
    return (x - mu) / np.sqrt(var + eps)

def normalise(x, gamma, beta, eps):
    bn = gamma * _norm(x, 0, eps) + beta
    ln = gamma * _norm(x, 1, eps) + beta
    return bn, ln
""",
    "308_1": """
def _norm(x, eje, eps):
    mu = np.mean(x, axis=eje)  # WRONG
    var = np.mean((x - mu) ** 2, axis=eje, keepdims=True)
    return (x - mu) / np.sqrt(var + eps)

def normalise(x, gamma, beta, eps):
    bn = gamma * _norm(x, 0, eps) + beta
    ln = gamma * _norm(x, 1, eps) + beta
    return bn, ln
""",
    "309_1": """
def dropout(a, p, draws, training):
    out = a.copy()
    if training:
        out[draws < p] = 0  # WRONG
    out = out / (1 - p)  # WRONG
    return out
""",
    "310_3": """
def convolve(image, kernel, stride, padding):
    H, W = image.shape
    kh, kw = kernel.shape
    big = np.zeros((H + 2 * padding, W + 2 * padding))
    big[padding:padding + H, padding:padding + W] = image
    oh = (H + 2 * padding - kh) / stride + 1  # WRONG
    ow = (W + 2 * padding - kw) // stride + 1
    out = np.zeros((oh, ow))
    for i in range(oh):
        for j in range(ow):
            total = 0.0
            for m in range(kh):
                for n in range(kw):
                    total += big[i * stride + m, j * stride + n] * kernel[m, n]
            out[i, j] = total
    return out
""",
    "311_0": """
def receptive_fields(kernels, strides):
    r = 1
    salto = 1
    res = []
    for i in range(len(kernels)):
        r = r + (kernels[i] - 1) * salto
        salto = salto + strides[i]  # WRONG
        res.append(r)
    return res
""",
    "314_2_two": """
def jacobian_through_time(w, states):
    J = np.identity(w.shape[0])
    for t in range(len(states)):
        deriv = 1 - states[t] ** 2
        step = deriv * w  # WRONG
        J = J @ step  # WRONG
    return J
""",
    "315_4": """
def sigmoide(v):
    return 1.0 / (1.0 + np.exp(v))  # WRONG

def lstm_step(x, h, c, w, b):
    n = len(h)
    z = w @ np.hstack([h, x]) + b
    entrada = sigmoide(z[:n])
    olvido = sigmoide(z[n:2*n])
    cand = np.tanh(z[2*n:3*n])
    salida = sigmoide(z[3*n:])
    c_nuevo = olvido * c + entrada * cand
    h_nuevo = salida * np.tanh(c_nuevo)
    return h_nuevo, c_nuevo
""",
    "318_0": """
def adamw(theta, grads, lr, decay):
    b1, b2, eps = 0.9, 0.99, 1e-8  # WRONG
    m = np.zeros_like(theta)
    v = np.zeros_like(theta)
    for t in range(1, len(grads) + 1):
        g = grads[t - 1]
        m = b1 * m + (1 - b1) * g
        v = b2 * v + (1 - b2) * g * g
        mh = m / (1 - b1 ** t)
        vh = v / (1 - b2 ** t)
        theta = theta * (1 - lr * decay)
        theta = theta - lr * mh / (np.sqrt(vh) + eps)
    return theta
""",
    "322_0": """
def bpe_step(words, new):
    counts = {}
    for w in words:
        for i in range(len(w) - 1):
            pair = (w[i], w[i + 1])
            counts[pair] = counts.get(pair, 0) + 1
    top = max(counts.values())
    best = min(p for p in counts if counts[p] == top)
    out = []
    for w in words:
        res = []
        i = 0
        while i < len(w):
            if i + 1 < len(w) and (w[i], w[i + 1]) == best:
                res.append(new)
                i += 1  # WRONG
            else:
                res.append(w[i])
                i += 1
        out.append(res)
    return out
""",
    "324_3_two": """
def soft_lookup(x, wq, wk, wv, beta):
    Q = x @ wq
    K = x @ wk
    V = x @ wv
    S = beta * np.einsum("id,jd->ji", Q, K)  # WRONG
    S = S - S.max(axis=1)[:, None]
    A = np.exp(S)
    A /= A.sum(axis=1)[:, None]
    return A @ x  # WRONG
""",
    "329_0": """
def att(a, b, w, causal):
    q, k, v = a @ w[0], b @ w[1], a @ w[2]  # WRONG
    s = q @ k.T / np.sqrt(q.shape[1])
    if causal:
        s = s + np.triu(np.full(s.shape, -np.inf), 1)
    p = np.exp(s - s.max(1, keepdims=True))
    p = p / p.sum(1, keepdims=True)
    return p @ v

def decoder_attention(y, memory, w_self, w_cross):
    y1 = y + att(y, y, w_self, True)
    y2 = y1 + att(y1, memory, w_cross, False)
    return y2
""",
    "333_2": """
def cached_step(q, k, v, keys, values):
    K = np.concatenate([keys, k[None]], axis=0)
    V = np.concatenate([values, v[None]], axis=0)
    s = (K * q).sum(axis=1) / np.sqrt(K.shape[1])
    a = np.exp(s - np.max(s))
    a / np.sum(a)  # WRONG
    return a @ V, K, V
""",
    "335_1": """
def mask_words(ids, pick, fate, random_ids):
    elegido = (ids > 5) & (pick < 0.15)  # WRONG
    entrada = ids.copy()
    entrada[elegido & (fate < 0.8)] = 3
    azar = elegido & (fate >= 0.8) & (fate < 0.9)
    entrada[azar] = random_ids[azar]
    etiquetas = np.full(ids.shape, -100)
    etiquetas[elegido] = ids[elegido]
    return entrada, etiquetas
""",
    "348_1": """
def scaled_step(master, grad, scale, lr):
    g16 = np.float16(grad) * scale  # WRONG
    if np.any(np.isinf(g16)):
        return master, scale * 0.5
    g = g16.astype(np.float64) / scale
    return master - lr * g, scale
""",
}

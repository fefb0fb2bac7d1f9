"""The help of `train`: its commands, and the option that each field of a job becomes."""

from compmath.language import Text

TASKS = {
    "table": Text(
        "Entrena un perceptrón multicapa con una tabla, para clasificar o para predecir un número.",
        "Train a multilayer perceptron on a table, to classify or to predict a number.",
    ),
    "images": Text(
        "Adapta una ResNet preentrenada a una carpeta de imágenes, con una subcarpeta por clase.",
        "Transfer a pre-trained ResNet to a folder of images, one sub-folder per class.",
    ),
    "text": Text(
        "Ajusta BERT para clasificar los textos de una columna de una tabla.",
        "Fine-tune BERT to classify the texts in one column of a table.",
    ),
    "gpt": Text("Preentrena un GPT con un archivo de texto.", "Pre-train a GPT on a text file."),
}

OPTIONS = {
    "table.data": Text(
        "Un archivo CSV, TSV o xlsx. Por defecto, una tabla incluida.",
        "A CSV, TSV or xlsx file. Default: a bundled table.",
    ),
    "images.data": Text(
        "Una carpeta con una subcarpeta de imágenes por clase.",
        "A folder with one sub-folder of images per class.",
    ),
    "text.data": Text("Un archivo CSV, TSV o xlsx.", "A CSV, TSV or xlsx file."),
    "gpt.data": Text("Un archivo de texto plano.", "A plain text file."),
    "out": Text(
        "La carpeta del resultado. Por defecto, runs/TAREA.",
        "Folder for the result. Default: runs/TASK.",
    ),
    "epochs": Text("Pasadas por los datos de entrenamiento.", "Passes over the training data."),
    "batch_size": Text(
        "Ejemplos por paso, entre todos los procesos.", "Examples per step, all ranks together."
    ),
    "gpt.batch_size": Text(
        "Ventanas de texto por paso, entre todos los procesos.",
        "Windows of text per step, all ranks together.",
    ),
    "seed": Text(
        "La semilla de la partición, los pesos, el orden y el ruido.",
        "Seed of the split, the weights, the order and the noise.",
    ),
    "lr": Text(
        "La tasa de aprendizaje máxima del plan de un ciclo.",
        "Peak learning rate of the one-cycle schedule.",
    ),
    "images.lr": Text(
        "La tasa de aprendizaje máxima de la cabeza.", "Peak learning rate of the head."
    ),
    "weight_decay": Text(
        "El decaimiento de pesos desacoplado de AdamW.", "AdamW's decoupled weight decay."
    ),
    "clip": Text("La norma máxima del gradiente.", "Largest norm of the gradient."),
    "val_fraction": Text(
        "La fracción de los datos que se reserva para validar.",
        "Share of the data held out for validation.",
    ),
    "gpt.val_fraction": Text(
        "La fracción del texto, tomada del final, que se reserva para validar.",
        "Share of the text, taken from its end, held out for validation.",
    ),
    "device": Text(
        "Dónde entrenar. auto usa una GPU CUDA si la hay.",
        "Where to train. auto takes a CUDA GPU if there is one.",
    ),
    "precision": Text(
        "auto es fp32 en CPU; en GPU, bf16 o, si no, fp16 con escalado de la pérdida.",
        "auto is fp32 on a CPU; on a GPU, bf16, or else fp16 with loss scaling.",
    ),
    "compile": Text(
        "torch.compile. auto solo compila en GPU, y si el entrenamiento es tan largo que compensa.",
        "torch.compile. auto compiles only a GPU run that is long enough to repay it.",
    ),
    "cuda_graph": Text(
        "En una sola GPU, repite cada paso de table o gpt como un grafo CUDA.",
        "On one GPU, replay each table or gpt step as a CUDA graph.",
    ),
    "checkpoint_seconds": Text(
        "Segundos entre puntos de control dentro de una época.",
        "Seconds between checkpoints within an epoch.",
    ),
    "resume": Text(
        "Continúa el trabajo de la carpeta de salida desde su último punto de control.",
        "Continue the job in the output folder from its last checkpoint.",
    ),
    "overwrite": Text(
        "Sustituye el resultado anterior de la carpeta de salida, cuando este trabajo termine.",
        "Replace the earlier result in the output folder, once this job has finished.",
    ),
    "columns": Text(
        "Nombres para las columnas de un archivo sin encabezado: a,b,c.",
        "Names for the columns of a file that has no header: a,b,c.",
    ),
    "date_order": Text(
        "Qué va primero en 01/02/2024, si el archivo no lo deja ver.",
        "Which comes first in 01/02/2024, if the file does not show it.",
    ),
    "split": Text(
        "auto valida con las filas más recientes, si tienen fecha. Las filas repetidas quedan "
        "siempre en un solo lado.",
        "auto validates dated rows on the latest. Repeated rows always stay on one side.",
    ),
    "table.target": Text("La columna que predecir.", "The column to predict."),
    "text.target": Text("La columna de las etiquetas.", "The column that holds the labels."),
    "kind": Text(
        "auto decide según la columna objetivo, y dice qué eligió.",
        "auto decides from the target column, and says what it chose.",
    ),
    "decimal": Text(
        "El separador decimal, si el archivo no deja ver si 1.200 es 1.2 o 1200.",
        "The decimal mark, if the file does not show whether 1.200 is 1.2 or 1200.",
    ),
    "keep": Text(
        "Las únicas columnas de las que aprender, aunque alguna parezca un identificador: a,b.",
        "The only columns to learn from, even if one looks like an identifier: a,b.",
    ),
    "drop": Text("Columnas de las que no aprender: a,b.", "Columns not to learn from: a,b."),
    "hidden": Text(
        "Unidades en cada una de las dos capas ocultas.", "Units in each of the two hidden layers."
    ),
    "dropout": Text("La probabilidad de dropout.", "Dropout probability."),
    "batch_norm": Text(
        "BatchNorm tras cada capa oculta. Cada proceso normaliza sus propias filas.",
        "BatchNorm after each hidden layer. Each rank normalises its own rows.",
    ),
    "images.model": Text(
        "Una ResNet: un nombre de Hugging Face o una carpeta local.",
        "A ResNet: a Hugging Face name or a local folder.",
    ),
    "text.model": Text(
        "Un BERT: un nombre de Hugging Face o una carpeta local.",
        "A BERT: a Hugging Face name or a local folder.",
    ),
    "image_size": Text(
        "El lado, en píxeles, del cuadrado que ve la red. Por defecto, el del modelo, o 224.",
        "Side, in pixels, of the square that the network sees. Default: the model's own, or 224.",
    ),
    "frozen_epochs": Text(
        "Épocas que entrenan solo la cabeza nueva. Por defecto, la mitad, redondeada hacia arriba.",
        "Epochs that train only the new head. Default: half of them, rounded up.",
    ),
    "backbone_lr": Text(
        "La tasa de aprendizaje máxima de la última etapa, una vez descongelada.",
        "Peak learning rate of the last stage, once it is unfrozen.",
    ),
    "augment": Text(
        "Recorta y cambia el brillo al azar. Solo si ninguna etiqueta depende de la posición, la "
        "cantidad o el brillo.",
        "Crop and brighten at random. Only if no label depends on position, count or brightness.",
    ),
    "flip": Text(
        "Refleja al azar. Solo si ninguna etiqueta depende de izquierda y derecha.",
        "Mirror at random. Only if no label depends on left and right.",
    ),
    "text": Text("La columna de los textos.", "The column that holds the texts."),
    "max_length": Text("Los tokens que se conservan de cada texto.", "Tokens kept of each text."),
    "layers": Text("Bloques del transformer.", "Transformer blocks."),
    "width": Text("El tamaño del vector de cada token.", "Size of each token's vector."),
    "heads": Text(
        "Cabezas de atención. Deben dividir al ancho.",
        "Attention heads. They must divide the width.",
    ),
    "context": Text("Los tokens que el modelo ve a la vez.", "Tokens that the model sees at once."),
    "vocab_size": Text(
        "Los tokens del vocabulario de pares de bytes, incluidos los 256 bytes.",
        "Tokens of the byte-pair vocabulary, the 256 bytes included.",
    ),
}
"""By field; "gpt.batch_size" is one task's own wording."""

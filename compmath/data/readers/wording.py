"""What is said about a column: the refusal of a cell, and notes on how it was read."""

from compmath.language import Text

ONE = {
    "number": Text("un número", "a number"),
    "date": Text("una fecha", "a date"),
    "text": Text("un texto", "a text"),
}
MANY = {
    "number": Text("números", "numbers"),
    "date": Text("fechas", "dates"),
    "text": Text("textos", "texts"),
}
MARKS = {".": Text("punto", "point"), ",": Text("coma", "comma")}
ORDERS = {"day": Text("día", "day"), "month": Text("mes", "month")}

BAD_CELL = Text("{}, línea {}, columna '{}': '{}' {}.", "{}, line {}, column '{}': '{}' {}.")
"""It ends with one of the problems below."""
WRONG_KIND = Text(
    "no es {}, como el resto de su columna. Corrígelo o deja la celda vacía",
    "is not {}, as its column must be. Correct it or leave the cell empty",
)
OTHER_MARK = Text(
    "no lleva {} decimal, como los demás. Escríbelos todos igual",
    "has no decimal {}, as others do. Write all in one way",
)
NOT_AS_TRAINED = Text(
    "no está escrito como en el entrenamiento. Añade --decimal {}",
    "is not written as in training. Add --decimal {}",
)
THOUSANDS = Text(
    "puede ser {} o tener tres decimales. Si son miles, añade --decimal {}; si son decimales, "
    "--decimal {}",
    "may be {} or have three decimals. For thousands, add --decimal {}; for decimals, --decimal {}",
)
BAD_NUMBER = Text("no es un número válido. Corrígelo", "is not a valid number. Correct it")
OTHER_UNIT = Text(
    "está en una columna que va {}. Usa esa única unidad",
    "is in a column that is {}. Use that one unit",
)
TRAINED_UNIT = Text(
    "está en una columna que iba {} en el entrenamiento. Usa esa única unidad",
    "is in a column that was {} in training. Use that one unit",
)
IN_UNIT, NOT_IN_UNIT = Text("en {}", "in {}"), Text("sin {}", "not in {}")
EITHER_ORDER = Text(
    "puede llevar primero el día o el mes. Añade --date-order day o --date-order month",
    "may have the day or the month first. Add --date-order day or --date-order month",
)
BAD_DATE = Text("no es una fecha válida. Corrígela", "is not a valid date. Correct it")
BAD_ORDER = Text(
    "no es una fecha válida con el {} primero. Corrígela, o añade --date-order {}",
    "is not a valid date with the {} first. Correct it, or add --date-order {}",
)

UNNAMED = Text(
    "Una columna no tiene nombre: se llamará '{}'.", "A column has no name: it is called '{}'."
)
READING = Text(
    "La columna '{}' {} como '{}' (línea {}): {}.", "Column '{}' {} such as '{}' (line {}): {}."
)
"""It says what the column has, gives an example, and says how that was read."""
HAS_MARKS = Text("tiene marcas", "has marks")
HAS_CODES = Text("tiene códigos", "has codes")
HAS_VALUES = Text("tiene valores", "has values")
HAS_DATES = Text("tiene fechas", "has dates")
MIXES = Text("mezcla {} con texto", "mixes {} with text")
AS_MISSING = Text("se leen como ausentes", "read as missing")
AS_TEXT = Text("se lee como texto", "read as text")
AS_FRACTIONS = Text("se leen como fracciones (50% es 0.5)", "read as fractions (50% is 0.5)")
WITHOUT_SYMBOL = Text("se leen sin el símbolo", "read without the symbol")
WITH_MARK = Text("se leen con {} decimal", "read with a decimal {}")
WITH_ORDER = Text("se leen con el {} primero", "read with the {} first")

package dev.freshet.type;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.error.QueryException;
import java.util.Optional;

/** A local way to write numbers or dates. Each has a rival, under which the same text may mean something else. */
public enum Notation {
    DECIMAL_POINT("a decimal point", "input_format_decimal_separator = '.'"),
    DECIMAL_COMMA("a decimal comma", "input_format_decimal_separator = ','"),
    DAY_FIRST("the day first", "input_format_date_order = 'dmy'"),
    MONTH_FIRST("the month first", "input_format_date_order = 'mdy'");

    private final String description;
    private final String setting;

    Notation(String description, String setting) {
        this.description = description;
        this.setting = setting;
    }

    /** One of the two notations that the type's values may be written in, if it has any. */
    public static Optional<Notation> firstOf(Type type) {
        if (Types.isTemporal(type)) {
            return Optional.of(DAY_FIRST);
        }
        return Types.isNumber(type) && type.base() != Types.BOOL ? Optional.of(DECIMAL_POINT) : Optional.empty();
    }

    public Notation rival() {
        return switch (this) {
            case DECIMAL_POINT -> DECIMAL_COMMA;
            case DECIMAL_COMMA -> DECIMAL_POINT;
            case DAY_FIRST -> MONTH_FIRST;
            case MONTH_FIRST -> DAY_FIRST;
        };
    }

    /** The text as {@link FieldParser} takes it, if it is written in this notation. */
    public Optional<String> read(String text) {
        return switch (this) {
            case DECIMAL_POINT -> WrittenNumbers.withPoint(text.strip());
            case DECIMAL_COMMA -> WrittenNumbers.withComma(text.strip());
            case DAY_FIRST -> WrittenDates.inOrder(text.strip(), true);
            case MONTH_FIRST -> WrittenDates.inOrder(text.strip(), false);
        };
    }

    /** Text that is in neither this notation nor its rival stays as it is. */
    public String rewrite(String text) {
        Optional<String> plain = read(text);
        if (plain.isEmpty() && rival().read(text).isPresent()) {
            throw new QueryException(
                    INCORRECT_DATA,
                    "%s has %s, but %s is set".formatted(Quoting.excerpt(text), rival().description, setting));
        }
        return plain.orElse(text);
    }

    public String description() {
        return description;
    }

    /** The setting and the value that choose this notation. */
    public String setting() {
        return setting;
    }
}

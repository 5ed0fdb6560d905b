package dev.freshet.format.read;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.error.QueryException;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.List;

/** Checks the names and types that data declares against the columns that it is read for. */
public final class HeaderColumns {
    private HeaderColumns() {}

    public static Type type(String text) {
        try {
            return Parser.type(text);
        } catch (QueryException failure) {
            throw failure.within("in the declared type " + Quoting.excerpt(text));
        }
    }

    /** For each wanted column, the index of its name, or {@link ColumnMatcher#NONE}. */
    public static int[] places(List<String> names, List<Field> wanted, boolean skipsUnknown) {
        ColumnMatcher matcher = new ColumnMatcher(wanted);
        int[] places = matcher.places(names);
        boolean anyKnown = Arrays.stream(places).anyMatch(place -> place != ColumnMatcher.NONE);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            int column = matcher.find(name);
            if (column != ColumnMatcher.NONE && names.get(places[column]).equals(name) && places[column] != i) {
                throw new QueryException(INCORRECT_DATA, "Column " + Quoting.backQuoted(name) + " is given twice");
            }
            if ((column == ColumnMatcher.NONE || places[column] != i) && !(skipsUnknown && anyKnown)) {
                throw new QueryException(
                        INCORRECT_DATA,
                        "The name %s matches none of the columns %s"
                                .formatted(Quoting.excerpt(name), matcher.describe()));
            }
        }
        return places;
    }

    public static void requireType(Field column, Type declared) {
        if (!essence(column.type()).equals(essence(declared))) {
            throw new QueryException(
                    INCORRECT_DATA,
                    "The type of %s must be %s, not %s"
                            .formatted(Quoting.backQuoted(column.name()), column.type(), declared));
        }
    }

    /** The type without what ClickHouse overlooks in comparing: zones, precision within a width, and other names. */
    private static Type essence(Type type) {
        if (type instanceof Type.Moment moment) {
            return moment.withZone(null);
        }
        if (type instanceof Type.Decimal decimal) {
            return new Type.Decimal(decimal.width(), decimal.scale());
        }
        if (type instanceof Type.SimpleAggregate wrapper) {
            return essence(wrapper.inner());
        }
        return type == Types.BOOL ? Types.UINT8 : Types.mapParts(type, HeaderColumns::essence);
    }
}

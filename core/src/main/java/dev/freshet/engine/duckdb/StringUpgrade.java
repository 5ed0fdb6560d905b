package dev.freshet.engine.duckdb;

import static java.util.stream.Collectors.joining;

import dev.freshet.engine.duckdb.print.PrimitivePrinter;
import dev.freshet.engine.duckdb.print.SqlLiterals;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Format 1 stored all text as itself. Text that contains the character which {@link EngineStrings} takes for its mark now
 * has another form. This works on DuckDB's own types, as it runs before the catalog is read.
 */
final class StringUpgrade {
    private static final Pattern TOKEN = Pattern.compile("STRUCT\\(|DECIMAL\\(\\d+, ?\\d+\\)|\\[]|\\w+|\\)");

    private StringUpgrade() {}

    /** The columns in which the mark occurs, with their types. */
    static Map<String, Type> marked(Transaction transaction, String table) {
        Map<String, Type> marked = new LinkedHashMap<>();
        for (String declaration : transaction.columns(null, table)) {
            String[] parts = declaration.split(" ", 2);
            Type type = type(new ArrayDeque<>(
                    TOKEN.matcher(parts[1]).results().map(MatchResult::group).toList()));
            String found = "SELECT 'found' FROM %s WHERE contains(CAST(%s AS VARCHAR), %s) LIMIT 1"
                    .formatted(table, SqlLiterals.name(parts[0]), SqlLiterals.varchar(EngineStrings.MARK));
            if (Types.holdsStrings(type) && !transaction.texts(found).isEmpty()) {
                marked.put(parts[0], type);
            }
        }
        return marked;
    }

    /** Rewrites the table if it has such text, and returns the columns that have it. */
    static List<String> run(Transaction transaction, String table) {
        Map<String, String> changed = new LinkedHashMap<>();
        marked(transaction, table).forEach((column, type) -> {
            Term upgraded = Bytes.mapStrings(Term.of(type, Primitive.Argument.FIRST), Bytes::fromText);
            changed.put(column, PrimitivePrinter.print(upgraded.value(), argument -> SqlLiterals.name(column)));
        });
        if (!changed.isEmpty()) {
            transaction.execute("CREATE OR REPLACE TABLE %s AS SELECT * REPLACE (%s) FROM %s"
                    .formatted(
                            table,
                            changed.entrySet().stream()
                                    .map(column -> column.getValue() + " AS " + SqlLiterals.name(column.getKey()))
                                    .collect(joining(", ")),
                            table));
        }
        return List.copyOf(changed.keySet());
    }

    /** Only the places of strings matter, so every other scalar is given as a number. */
    private static Type type(Deque<String> tokens) {
        String first = tokens.pop();
        Type type = first.equals("VARCHAR") ? Types.STRING : Types.INT64;
        if (first.equals("STRUCT(")) {
            List<Type> fields = new ArrayList<>();
            while (!tokens.pop().equals(")")) {
                fields.add(type(tokens));
            }
            type = new Type.Tuple(fields);
        }
        for (; "[]".equals(tokens.peek()); tokens.pop()) {
            type = new Type.Array(type);
        }
        return type;
    }
}

package dev.freshet.format.read;

import static java.util.stream.Collectors.joining;

import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the column that a file's name for it means: the one spelled so, or else the only one that differs just in case and outer spaces. */
public final class ColumnMatcher {
    public static final int NONE = -1;
    private static final Pattern OUTER_SPACES = Pattern.compile("^[\\s\\h\uFEFF]++|(?<![\\s\\h])[\\s\\h]++$");

    private final List<Field> columns;
    private final Map<String, Integer> exact = new HashMap<>();
    private final Map<String, Integer> loose = new HashMap<>();

    public ColumnMatcher(List<Field> columns) {
        this.columns = columns;
        for (int i = 0; i < columns.size(); i++) {
            exact.put(columns.get(i).name(), i);
            loose.merge(loosen(columns.get(i).name()), i, (first, second) -> NONE);
        }
    }

    public static String strip(String name) {
        return OUTER_SPACES.matcher(name).replaceAll("");
    }

    private static String loosen(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }

    public int find(String name) {
        Integer column = exact.get(name);
        return column != null ? column : loose.getOrDefault(loosen(name), NONE);
    }

    /** For each column, the index of its name among these, or NONE. An exact spelling wins over a loose one. */
    public int[] places(List<String> names) {
        int[] places = new int[columns.size()];
        Arrays.fill(places, NONE);
        for (int i = 0; i < names.size(); i++) {
            int column = find(names.get(i));
            if (column != NONE && (places[column] == NONE || exact.containsKey(names.get(i)))) {
                places[column] = i;
            }
        }
        return places;
    }

    /** How many of the columns these names give. */
    public long known(List<String> names) {
        return Arrays.stream(places(names)).filter(place -> place != NONE).count();
    }

    /** A row is a header if most of its cells are names of columns. So a header with one misspelled name is an error, and not a row. */
    public boolean isHeader(List<String> names) {
        long known = known(names);
        return known == columns.size()
                || (2 * known > names.stream().filter(name -> !name.isEmpty()).count()
                        && (known > 1 || names.size() == 1));
    }

    public String describe() {
        return columns.stream().map(column -> Quoting.identifier(column.name())).collect(joining(", "));
    }
}

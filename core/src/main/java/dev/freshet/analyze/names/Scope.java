package dev.freshet.analyze.names;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The columns that names can refer to. Where several have one name, the leftmost table's wins, as in ClickHouse. */
public final class Scope {
    public static final Scope EMPTY = new Scope(List.of());

    /**
     * One name and its value.
     *
     * @param qualifiers are the prefixes under which it is known too: {@code [t]}, {@code [db, t]}, {@code [alias]}
     * @param denial says why the reader may not use it, if that is so
     */
    public record Entry(
            String name,
            Expression value,
            List<List<String>> qualifiers,
            boolean inStar,
            boolean inOwnStar,
            @Nullable String denial) {
        public Entry(String name, Expression value, List<List<String>> qualifiers, boolean inStar) {
            this(name, value, qualifiers, inStar, inStar, null);
        }

        public Entry withValue(Expression other) {
            return new Entry(name, other, qualifiers, inStar, inOwnStar, denial);
        }

        public Entry hidden() {
            return new Entry(name, value, qualifiers, false, false, denial);
        }

        /** Left out of {@code *} but not of {@code table.*}, as each side's own copy of a USING column is. */
        public Entry mergedAway() {
            return new Entry(name, value, qualifiers, false, inOwnStar, denial);
        }

        /** The entry for a column that may not be read. It keeps its name and its type, but not its value. */
        public Entry denied(String reason) {
            return new Entry(name, Expressions.defaultOf(value.type()), qualifiers, inStar, inOwnStar, reason);
        }

        /** Fails if the column may not be read. */
        public Entry allowed() {
            if (denial != null) {
                throw new QueryException(ACCESS_DENIED, denial);
            }
            return this;
        }
    }

    /** An entry, and the parts of the identifier after its name, which pick fields of a tuple. */
    public record Match(Entry entry, List<String> fields) {}

    private final List<Entry> entries;
    private final Map<String, List<Entry>> byName = new HashMap<>();

    public Scope(List<Entry> entries) {
        this.entries = List.copyOf(entries);
        entries.forEach(entry ->
                byName.computeIfAbsent(entry.name(), name -> new ArrayList<>(1)).add(entry));
    }

    public static Scope of(Map<String, ? extends Expression> values) {
        return new Scope(values.entrySet().stream()
                .map(value -> new Entry(value.getKey(), value.getValue(), List.of(), true))
                .toList());
    }

    public static Scope of(List<Column> columns) {
        return of(columns, List.of());
    }

    public static Scope of(List<Column> columns, List<List<String>> qualifiers) {
        return new Scope(columns.stream()
                .map(column -> new Entry(column.name(), column, qualifiers, true))
                .toList());
    }

    public List<Entry> entries() {
        return entries;
    }

    public Scope without(Set<String> names) {
        return names.isEmpty()
                ? this
                : new Scope(entries.stream()
                        .filter(entry -> !names.contains(entry.name()))
                        .toList());
    }

    public Scope plus(Scope other) {
        return new Scope(Lists.concat(entries, other.entries));
    }

    public Scope map(UnaryOperator<Entry> change) {
        return new Scope(entries.stream().map(change).toList());
    }

    public boolean has(String name) {
        return byName.containsKey(name);
    }

    public Optional<Entry> find(String name) {
        return find(List.of(), name);
    }

    private Optional<Entry> find(List<String> qualifier, String name) {
        return byName.getOrDefault(name, List.of()).stream()
                .filter(entry -> qualifier.isEmpty() || entry.qualifiers().contains(qualifier))
                .findFirst()
                .map(Entry::allowed);
    }

    /** Reads {@code a.b.c} as an optional qualifier, then a name that may itself hold dots, then tuple fields. */
    public Optional<Match> resolve(List<String> parts) {
        for (int end = parts.size(); end > 0; end--) {
            for (int start = 0; start < Math.min(end, 3); start++) {
                Optional<Entry> entry = find(parts.subList(0, start), String.join(".", parts.subList(start, end)));
                if (entry.isPresent()) {
                    return Optional.of(new Match(entry.get(), parts.subList(end, parts.size())));
                }
            }
        }
        return Optional.empty();
    }

    public List<Entry> star(List<String> qualifier) {
        List<Entry> found = entries.stream()
                .filter(entry -> qualifier.isEmpty()
                        ? entry.inStar()
                        : entry.inOwnStar() && entry.qualifiers().contains(qualifier))
                .toList();
        if (found.isEmpty() && !qualifier.isEmpty()) {
            throw new QueryException(
                    UNKNOWN_IDENTIFIER, "There is no table " + String.join(".", qualifier) + " in this query");
        }
        return found;
    }

    /**
     * The entry's name in a result: with its table, if the bare name means another column or is taken by an alias.
     *
     * @param forClient follows ClickHouse, which goes by the tables that have the name
     * @param prefersLeft spares the leftmost table, though only in a join of two
     */
    public String resultName(Entry entry, boolean isTaken, boolean forClient, boolean prefersLeft) {
        List<Entry> namesakes = byName.getOrDefault(entry.name(), List.of());
        Entry first = namesakes.isEmpty() ? entry : namesakes.get(0);
        boolean shadowed = isTaken || !first.value().equals(entry.value());
        if (forClient && !isTaken && tables(namesakes) > 1) {
            boolean isLeftmost = namesakes.stream()
                    .filter(each -> !each.qualifiers().isEmpty())
                    .findFirst()
                    .orElseThrow()
                    .qualifiers()
                    .equals(entry.qualifiers());
            shadowed = !isLeftmost
                    || !prefersLeft
                    || (tables(entries) > 2 && !first.qualifiers().isEmpty());
        }
        return shadowed && !entry.qualifiers().isEmpty()
                ? entry.qualifiers().get(0).get(0) + "." + entry.name()
                : entry.name();
    }

    private static long tables(List<Entry> entries) {
        return entries.stream()
                .map(Entry::qualifiers)
                .filter(names -> !names.isEmpty())
                .distinct()
                .count();
    }
}

package dev.freshet.analyze.dictionary;

import static dev.freshet.error.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives the rows of a dictionary's source its columns and its key. */
public record DictionaryRows(List<Column> columns, KeyedRows keyed) {
    /**
     * Of the rows with one key ClickHouse keeps the first that it loads, and in some layouts the last.
     *
     * @param isOrdered says that the source's last two columns give the order of insertion. Otherwise the values decide
     */
    public static DictionaryRows of(Dictionary dictionary, Plan source, boolean isOrdered) {
        List<Dictionary.Attribute> declared = dictionary.inOrder();
        List<Column> given = source.columns().subList(0, source.columns().size() - (isOrdered ? 2 : 0));
        List<String> names = given.stream().map(Column::name).toList();
        boolean byName = declared.stream().allMatch(column -> names.contains(column.name()));
        if (!byName && given.size() != declared.size()) {
            throw new QueryException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The dictionary has %d columns, but its query gives %d".formatted(declared.size(), given.size()));
        }
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Dictionary.Attribute column : declared) {
            Type type = dictionary.typeOf(column);
            Column value = given.get(byName ? names.indexOf(column.name()) : outputs.size());
            outputs.put(
                    new Column(column.name(), type),
                    Expressions.apply("CAST", value, term -> Casts.forStorage(term, type)));
        }
        List<Column> columns = List.copyOf(outputs.keySet());
        List<Column> order =
                source.columns().subList(given.size(), source.columns().size());
        outputs.putAll(Plans.identity(order));
        Plan rows = Plans.project(source, outputs);
        List<Expression> ties = List.copyOf(isOrdered ? order : columns);
        List<Column> keys = columns.subList(0, dictionary.keys().size());
        List<Expression> range = List.copyOf(
                columns.subList(keys.size(), keys.size() + dictionary.range().size()));
        if (dictionary.isByPrefix()) {
            return new DictionaryRows(columns, byPrefix(rows, keys.get(0), ties));
        }
        // An open start comes before all others, and an open end after them.
        List<Expression> rank = Lists.concat(
                range.isEmpty()
                        ? List.of()
                        : List.of(Expressions.call("isNotNull", range.get(0)), range.get(0), range.get(1)),
                ties);
        boolean greatestWins = range.isEmpty()
                ? dictionary.layout().name().equals("FLAT")
                : "max".equals(dictionary.layout().options().get("range_lookup_strategy"));
        return new DictionaryRows(
                columns, new KeyedRows(rows, keys, range, Expressions.call("tuple", rank), greatestWins));
    }

    /** Leaves out the rows that lose to another of their key and range, so that the order of the rest no longer matters. */
    public static Plan oneForEachKey(Dictionary dictionary, Plan source) {
        Column place = new Column("place", Types.INT64);
        List<Expression> key = List.copyOf(source.columns()
                .subList(0, dictionary.keys().size() + dictionary.range().size()));
        SortKey order = new SortKey(place, dictionary.layout().name().equals("FLAT"), false);
        // The source gives its times in the zone of the dictionary's CREATE.
        Map<Column, Expression> typed = new LinkedHashMap<>();
        for (Field field : dictionary.fields()) {
            typed.put(
                    new Column(field.name(), field.type()),
                    Expressions.cast(source.columns().get(typed.size()), field.type()));
        }
        return Plans.project(Plans.firstOfEach(new Plan.Arrival(source, place), key, List.of(order)), typed);
    }

    /** The rows of a dictionary's inner table. */
    public static Plan stored(TableDefinition table) {
        Plan scan = table.scan();
        return Plans.select(
                scan, scan.columns().subList(0, table.storedColumns().size()));
    }

    /** The narrowest network wins. */
    private static KeyedRows byPrefix(Plan rows, Column prefix, List<Expression> ties) {
        Expression bounds = Expressions.call("CIDRToIPv6Range", prefix);
        Column first = new Column("first", Types.IPV6);
        Column last = first.copy();
        Plan networks = Plans.extend(
                rows,
                Maps.zip(List.of(first, last), List.of(Expressions.field(bounds, 0), Expressions.field(bounds, 1))));
        Expression size = Expressions.primitive("networkSize", Term.of(Types.UINT128, "$2 - $1"), first, last);
        return new KeyedRows(
                networks,
                List.of(),
                List.of(first, last),
                Expressions.call("tuple", Lists.concat(List.of(size), ties)),
                false);
    }

    public Column column(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The dictionary as a table. */
    public Plan table() {
        return Plans.select(keyed.distinct(), columns);
    }
}

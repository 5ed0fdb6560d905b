package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;

import dev.freshet.analyze.dictionary.DictionaryRows;
import dev.freshet.analyze.dictionary.Hierarchy;
import dev.freshet.analyze.dictionary.KeyedRows;
import dev.freshet.analyze.names.Relation;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Analyzes dictGet, joinGet and their relatives. */
public final class LookupAnalyzer {
    private static final Pattern NAMES = Pattern.compile(
            "dictHas|dictIsIn|dictGetHierarchy|(dict|join)Get(U?Int(?:8|16|32|64)|Float(?:32|64)|String|UUID|Date|DateTime|IPv[46])?(OrDefault|OrNull)?");

    private final ExpressionAnalyzer expressions;

    // Lookups that read alike share a subquery, so that GROUP BY recognises a repeated one.
    private final Map<List<Object>, Expression> known = new HashMap<>();

    LookupAnalyzer(ExpressionAnalyzer expressions) {
        this.expressions = expressions;
    }

    public static boolean handles(String function) {
        return (function.startsWith("dict") || function.startsWith("join"))
                && NAMES.matcher(function).matches();
    }

    Expression analyze(Expr.Call call) {
        List<Expr> arguments = call.arguments();
        boolean walks = call.name().matches("dictIsIn|dictGetHierarchy");
        boolean onlyTests = walks || call.name().equals("dictHas");
        if (arguments.size() < (onlyTests ? 2 : 3)) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function " + call.name() + " needs a dictionary, " + (onlyTests ? "" : "an attribute, ")
                            + "and a key");
        }
        Analyzer analyzer = expressions.context().analyzer();
        QualifiedName name = name(arguments.get(0), expressions);
        analyzer.requireReading(name);
        Definition definition = analyzer.schema().get(name);
        analyzer.note(name);
        Object wanted =
                onlyTests ? List.of() : expressions.constant(arguments.get(1)).value();
        List<String> attributes = (wanted instanceof List<?> several ? several.stream() : Stream.of(wanted))
                .map(String::valueOf)
                .toList();
        List<Expression> rest = expressions.analyze(arguments.subList(onlyTests ? 1 : 2, arguments.size()));
        if (call.name().startsWith("join")
                && definition instanceof TableDefinition table
                && table.tableEngine().family() == TableEngine.Family.JOIN) {
            return inTable(call, table, String.valueOf(wanted), rest);
        } else if (call.name().startsWith("dict") && definition instanceof DictionaryView view) {
            return walks
                    ? inHierarchy(call, view, rest)
                    : inDictionary(call, view, attributes, wanted instanceof List<?>, rest);
        }
        throw new QueryException(
                BAD_ARGUMENTS, name + " is not a " + (call.name().startsWith("join") ? "Join table" : "dictionary"));
    }

    static QualifiedName name(Expr syntax, ExpressionAnalyzer expressions) {
        String text = syntax instanceof Expr.Identifier name
                        && expressions.aliasSyntax(name.parts().get(0)).isEmpty()
                ? String.join(".", name.parts())
                : String.valueOf(expressions.constant(syntax).value());
        List<String> parts = Stream.of(text.split("\\.", 2))
                .map(part -> part.replaceAll("^[`\"]|[`\"]$", ""))
                .toList();
        return parts.size() == 2
                ? new QualifiedName(parts.get(0), parts.get(1))
                : new QualifiedName(
                        expressions.context().analyzer().environment().database(), parts.get(0));
    }

    private Expression inTable(Expr.Call call, TableDefinition table, String column, List<Expression> sought) {
        List<String> keys = table.tableEngine().joinKeys();
        requireCount(call, sought.size(), keys.size());
        Expression found = share(List.of(table.name(), column, sought), () -> {
            Relation rows = new TableAnalyzer(
                            new QueryContext(expressions.context().analyzer().withoutBlocks()))
                    .analyze(new From.Table(table.name().syntax()));
            Function<String, Expression> value = name -> rows.scope()
                    .find(name)
                    .orElseThrow(() -> noAttribute(table.name(), name))
                    .value();
            Map<Column, Expression> computed = new LinkedHashMap<>();
            List<Column> own = keys.stream()
                    .map(key -> Plans.name(value.apply(key), computed))
                    .toList();
            Expression rank = Expressions.call("tuple", value.apply("_block_number"), value.apply("_block_offset"));
            return new KeyedRows(Plans.extend(rows.plan(), computed), own, List.of(), rank, false)
                    .find(sought, List.of(value.apply(column)));
        });
        return Expressions.field(
                call.name().endsWith("OrNull")
                        ? Expressions.apply("orNulls", found, CompositeFunctions::orNulls)
                        : orElse(found, Expressions.defaultOf(found.type())),
                0);
    }

    private Expression inDictionary(
            Expr.Call call, DictionaryView view, List<String> names, boolean isTuple, List<Expression> rest) {
        Dictionary dictionary = view.dictionary();
        boolean hasDefault = call.name().endsWith("OrDefault");
        requireCount(call, rest.size(), (dictionary.range().isEmpty() ? 1 : 2) + (hasDefault ? 1 : 0));
        List<Dictionary.Attribute> attributes = names.stream()
                .map(name -> dictionary
                        .find(name)
                        .filter(column ->
                                dictionary.isByPrefix() || !dictionary.keys().contains(name))
                        .orElseThrow(() -> noAttribute(view.name(), name)))
                .toList();
        List<Expression> sought = sought(dictionary, rest);
        Analyzer analyzer = expressions.context().analyzer();
        Expression found = share(List.of(view.name(), names, sought), () -> {
            DictionaryRows rows = analyzer.dictionary(view);
            return rows.keyed()
                    .find(
                            sought,
                            names.isEmpty()
                                    ? List.of(Expressions.TRUE)
                                    : names.stream().map(rows::column).toList());
        });
        Expression result;
        if (names.isEmpty()) {
            result = Expressions.primitive("dictHas", Term.condition("$1 IS NOT NULL"), found);
        } else {
            Expression values = call.name().endsWith("OrNull")
                    ? Expressions.apply("orNulls", found, CompositeFunctions::orNulls)
                    : orElse(
                            found,
                            hasDefault ? given(rest.get(rest.size() - 1), isTuple) : declared(attributes, analyzer));
            result = isTuple
                    ? Expressions.apply(
                            "CAST", values, term -> term.as(new Type.Tuple(((Type.Tuple) term.type()).fields(), names)))
                    : Expressions.field(values, 0);
        }
        Matcher parts = NAMES.matcher(call.name());
        if (parts.matches()
                && parts.group(2) != null
                && !result.type().base().toString().matches(parts.group(2) + "(\\(.*)?")) {
            throw new QueryException(
                    TYPE_MISMATCH,
                    "The attribute has the type %s, which %s does not give".formatted(result.type(), call.name()));
        }
        Expression key = rest.get(0);
        return key.type().isNullable() && result.type().canBeNull()
                ? Expressions.onlyIf(
                        Expressions.call("isNotNull", key),
                        result,
                        result.type().orNull())
                : result;
    }

    private Expression inHierarchy(Expr.Call call, DictionaryView view, List<Expression> keys) {
        boolean isTest = call.name().equals("dictIsIn");
        requireCount(call, keys.size(), isTest ? 2 : 1);
        Dictionary dictionary = view.dictionary();
        Dictionary.Attribute parent = dictionary.attributes().stream()
                .filter(Dictionary.Attribute::isParent)
                .findFirst()
                .filter(column -> dictionary.keys().size() == 1
                        && dictionary.range().isEmpty()
                        && dictionary.fields().get(0).type().equals(Types.UINT64))
                .orElseThrow(() -> new QueryException(
                        BAD_ARGUMENTS, view.name() + " needs one UInt64 key and a HIERARCHICAL attribute"));
        if (!keys.stream()
                .allMatch(key -> Types.isInteger(key.type()) && !key.type().isNullable())) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "Function " + call.name() + " takes keys that are integers, and not Nullable");
        }
        Analyzer analyzer = expressions.context().analyzer();
        Expression found = share(List.of(view.name(), keys.get(0)), () -> {
            Hierarchy hierarchy = new Hierarchy(
                    () -> analyzer.dictionary(view),
                    parent.name(),
                    Expressions.field(declared(List.of(parent), analyzer), 0));
            return Hierarchy.find(
                    analyzer.sources().recursion(hierarchy.first(), hierarchy::step, Hierarchy.MAX_DEPTH), keys.get(0));
        });
        Expression way = Expressions.field(orElse(found, Expressions.defaultOf(found.type())), 0);
        return isTest ? Expressions.call("has", way, keys.get(1)) : way;
    }

    private Expression share(List<Object> key, Supplier<Expression> lookup) {
        Expression found = known.get(key);
        if (found == null) {
            found = lookup.get();
            known.put(key, found);
        }
        return found;
    }

    private static Expression given(Expression fallback, boolean isTuple) {
        return isTuple ? fallback : Expressions.call("tuple", fallback);
    }

    private static Expression declared(List<Dictionary.Attribute> attributes, Analyzer analyzer) {
        return Expressions.call(
                "tuple",
                attributes.stream()
                        .map(column -> column.fallback() == null
                                ? Expressions.defaultOf(column.type())
                                : ColumnDefaults.forStorage(analyzer.constant(column.fallback()), column.type()))
                        .toList());
    }

    private static Expression orElse(Expression found, Expression fallback) {
        return Expressions.primitive(
                "orElse", Term.of(found.type(), "coalesce($1, $2)"), found, Expressions.cast(fallback, found.type()));
    }

    /** The parts of the key, and then the point in a range, in types that compare with the dictionary's. */
    private static List<Expression> sought(Dictionary dictionary, List<Expression> arguments) {
        Expression key = arguments.get(0);
        List<Expression> parts = key.type().plain() instanceof Type.Tuple tuple
                ? IntStream.range(0, tuple.fields().size())
                        .mapToObj(i -> Expressions.isCall(key, "tuple")
                                ? key.children().get(i)
                                : Expressions.field(key, i))
                        .toList()
                : List.of(key);
        if (parts.size() != dictionary.keys().size()) {
            throw new QueryException(
                    TYPE_MISMATCH,
                    "The dictionary's key has %d parts, but %d were given"
                            .formatted(dictionary.keys().size(), parts.size()));
        }
        if (dictionary.isByPrefix()) {
            Expression address = parts.get(0);
            boolean isNullable = address.type().isNullable();
            return List.of(Expressions.cast(
                    Types.isInteger(address.type())
                            ? Expressions.cast(address, Types.IPV4.orNullIf(isNullable))
                            : address,
                    Types.IPV6.orNullIf(isNullable)));
        }
        List<Expression> all = dictionary.range().isEmpty() ? parts : Lists.concat(parts, List.of(arguments.get(1)));
        return IntStream.range(0, all.size())
                .mapToObj(i -> {
                    Expression value = all.get(i);
                    Type type = dictionary.typeOf(dictionary.inOrder().get(i)).base();
                    // A cast between numbers could wrap one key into another.
                    return Types.isNumber(type) && Types.isNumber(value.type())
                            ? value
                            : Expressions.cast(value, type.orNullIf(value.type().isNullable()));
                })
                .toList();
    }

    private static void requireCount(Expr.Call call, int given, int expected) {
        if (given != expected) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function %s takes %d arguments here"
                            .formatted(call.name(), call.arguments().size() - given + expected));
        }
    }

    private static QueryException noAttribute(QualifiedName name, String attribute) {
        return new QueryException(BAD_ARGUMENTS, name + " has no attribute " + Quoting.backQuoted(attribute));
    }
}

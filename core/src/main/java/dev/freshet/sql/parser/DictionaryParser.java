package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.INCORRECT_DICTIONARY_DEFINITION;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.collect.Lists;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.WebSource;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What follows CREATE DICTIONARY. */
final class DictionaryParser {
    private static final Pattern LAYOUTS =
            Pattern.compile("FLAT|IP_TRIE|(COMPLEX_KEY_)?((SPARSE_|RANGE_)?HASHED|HASHED_ARRAY|(SSD_)?CACHE|DIRECT)");

    /** These tell ClickHouse how to reach the source, or when to read it again. */
    private static final Set<String> IGNORED =
            Keywords.words("password port secure invalidate_query update_field update_lag");

    /** Only the settings that tell how to fetch and to parse rows have a meaning on a dictionary. */
    private static final Pattern SETTINGS =
            Pattern.compile("((input_|output_)?format|http)_\\w+|date_time_input_format|max_http_get_redirects");

    private DictionaryParser() {}

    static Statement create(Statement.OnExists onExists, Tokens in) {
        Name name = StatementParser.localName(in);
        in.expect("(");
        List<Dictionary.Attribute> columns = in.listUntil(")", DictionaryParser::attribute);
        List<String> keys = List.of();
        List<String> range = List.of();
        Dictionary.Source source = null;
        Dictionary.Layout layout = null;
        Dictionary.Lifetime lifetime = null;
        Map<String, String> settings = new LinkedHashMap<>();
        String comment = null;
        while (true) {
            if (keys.isEmpty() && in.accept("PRIMARY", "KEY")) {
                keys = in.at("(") ? in.parenthesized(Tokens::name) : in.list(Tokens::name);
            } else if (source == null && in.accept("SOURCE", "(")) {
                source = in.closed(source(in));
            } else if (layout == null && in.accept("LAYOUT", "(")) {
                layout = in.closed(layout(in));
            } else if (range.isEmpty() && in.accept("RANGE", "(", "MIN")) {
                String first = in.name();
                in.expect("MAX");
                range = List.of(first, in.closed(in.name()));
            } else if (lifetime == null && in.accept("LIFETIME", "(")) {
                Map<String, String> bounds = in.at(Token.Kind.NUMBER)
                        ? Map.of("max", in.closed(in.take().text()))
                        : options(in);
                lifetime = new Dictionary.Lifetime(seconds(bounds.get("min"), in), seconds(bounds.get("max"), in));
            } else if (comment == null && in.accept("COMMENT")) {
                comment = in.string();
            } else if (in.accept("SETTINGS", "(")) {
                settings.putAll(in.closed(settings(in)));
            } else if (keys.isEmpty() || source == null || layout == null) {
                throw in.expected(keys.isEmpty() ? "PRIMARY KEY" : source == null ? "SOURCE" : "LAYOUT");
            } else {
                // A table or a query leaves the settings of formats nothing to parse.
                source = source.web() == null
                        ? source
                        : Dictionary.Source.of(source.web().with(settings));
                return new Statement.CreateDictionary(
                        name,
                        onExists,
                        checked(new Dictionary(columns, keys, source, layout, range, lifetime), name),
                        comment);
            }
        }
    }

    private static Map<String, String> settings(Tokens in) {
        Map<String, String> settings = SettingsParser.assignments(in);
        for (String name : settings.keySet()) {
            if (!SETTINGS.matcher(name).matches()) {
                throw in.unsupported("The setting " + name + " on a dictionary");
            }
        }
        return settings;
    }

    private static long seconds(@Nullable String text, Tokens in) {
        if (text != null && !text.matches("\\d{1,18}")) {
            throw in.syntaxError("a LIFETIME is a number of seconds");
        }
        return text == null ? 0 : Long.parseLong(text);
    }

    private static Dictionary checked(Dictionary dictionary, Name name) {
        String fault = null;
        if (!Lists.concat(dictionary.keys(), dictionary.range()).stream()
                .allMatch(each -> dictionary.find(each).isPresent())) {
            fault = "PRIMARY KEY and RANGE must name the dictionary's columns";
        } else if (dictionary.range().isEmpty() == dictionary.layout().name().contains("RANGE")) {
            fault = "RANGE goes with the layouts RANGE_HASHED and COMPLEX_KEY_RANGE_HASHED";
        } else if (dictionary.isByPrefix()
                && !(dictionary.keys().size() == 1
                        && dictionary.inOrder().get(0).type() == Types.STRING)) {
            fault = "The key of IP_TRIE is one String";
        } else if (dictionary.source().table() == null
                && dictionary.columns().stream().anyMatch(column -> column.expression() != null)) {
            fault = "EXPRESSION needs a TABLE as the source. Compute the column in a QUERY";
        } else if (dictionary.source().web() != null
                && dictionary.layout().name().matches(".*(CACHE|DIRECT)")) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    name.position(),
                    "The layout %s asks its HTTP source for single keys, which is not supported. Use HASHED"
                            .formatted(dictionary.layout().name()));
        }
        if (fault != null) {
            throw new QueryException(INCORRECT_DICTIONARY_DEFINITION, name.position(), fault);
        }
        return dictionary;
    }

    private static Dictionary.Attribute attribute(Tokens in) {
        Field field = TypeParser.field(in);
        Expr fallback = null;
        Expr expression = null;
        boolean isParent = false;
        while (true) {
            if (fallback == null && in.accept("DEFAULT")) {
                fallback = ExpressionParser.expression(in);
            } else if (expression == null && in.accept("EXPRESSION")) {
                expression = ExpressionParser.expression(in);
            } else if (in.accept("HIERARCHICAL")) {
                isParent = true;
            } else if (!in.accept("INJECTIVE") && !in.accept("BIDIRECTIONAL") && !in.accept("IS_OBJECT_ID")) {
                return new Dictionary.Attribute(field.name(), field.type(), fallback, expression, isParent);
            }
        }
    }

    /** Reads pairs of a word and a value, and the closing parenthesis. */
    private static Map<String, String> options(Tokens in) {
        Map<String, String> options = new LinkedHashMap<>();
        while (!in.accept(")")) {
            String name = in.name().toLowerCase(Locale.ROOT);
            if (name.equals("password")) {
                in.hideSecrets();
            }
            if (in.accept("CURRENTDATABASE", "(", ")")) {
                options.put(name, "");
            } else {
                options.put(
                        name,
                        in.at(Token.Kind.NUMBER)
                                ? in.take().text()
                                : in.at(Token.Kind.STRING) ? in.string() : in.columnName());
            }
            in.accept(",");
        }
        return options;
    }

    private static Dictionary.Layout layout(Tokens in) {
        if (!LAYOUTS.matcher(in.peek().key()).matches()) {
            throw in.unsupported("The layout " + in.peek().text());
        }
        String name = in.take().key();
        Map<String, String> options = in.accept("(") ? options(in) : Map.of();
        if (!options.getOrDefault("convert_null_range_bound_to_open", "1").matches("(?i)1|true")
                || !options.getOrDefault("range_lookup_strategy", "min").matches("min|max")) {
            throw in.unsupported("This value of convert_null_range_bound_to_open or range_lookup_strategy");
        }
        return new Dictionary.Layout(name, options);
    }

    private static WebSource web(Tokens in) {
        in.hideSecrets();
        Map<String, String> options = new HashMap<>();
        Map<String, String> login = Map.of();
        Map<String, String> headers = new LinkedHashMap<>();
        while (!in.accept(")")) {
            if (in.accept("CREDENTIALS", "(")) {
                login = options(in);
                requireOnly(Set.of("user", "password"), login, in);
            } else if (in.accept("HEADERS", "(")) {
                while (in.accept("HEADER", "(")) {
                    Map<String, String> header = options(in);
                    requireOnly(Set.of("name", "value"), header, in);
                    headers.put(header.getOrDefault("name", ""), header.getOrDefault("value", ""));
                }
                in.expect(")");
            } else {
                options.put(in.name().toLowerCase(Locale.ROOT), in.at(Token.Kind.STRING) ? in.string() : in.name());
            }
            in.accept(",");
        }
        requireOnly(Set.of("url", "format"), options, in);
        String url = options.get("url");
        String format = options.get("format");
        if (url == null || format == null) {
            throw new QueryException(
                    INCORRECT_DICTIONARY_DEFINITION, in.position(), "An HTTP source needs a URL and a FORMAT");
        }
        return new WebSource(
                url, format, login.getOrDefault("user", ""), login.getOrDefault("password", ""), headers, Map.of());
    }

    private static void requireOnly(Set<String> known, Map<String, String> options, Tokens in) {
        for (String name : options.keySet()) {
            if (!known.contains(name)) {
                throw in.unsupported("The option " + name + " of a source");
            }
        }
    }

    private static Dictionary.Source source(Tokens in) {
        if (in.accept("HTTP", "(")) {
            return Dictionary.Source.of(web(in));
        }
        if (!in.accept("CLICKHOUSE", "(")) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    in.position(),
                    "The source %s is not supported. Load its rows into a table, as a refreshable view can, and name that in SOURCE(CLICKHOUSE(TABLE ..))"
                            .formatted(in.peek().key()));
        }
        Map<String, String> options = options(in);
        String host = options.remove("host");
        if (host != null && !host.matches("localhost|127\\.0\\.0\\.1|::1")) {
            throw in.unsupported("A dictionary's source on another host");
        }
        options.keySet().removeAll(IGNORED);
        String database = options.remove("db");
        String table = options.remove("table");
        String where = options.remove("where");
        String query = options.remove("query");
        String user = options.remove("user");
        requireOnly(Set.of(), options, in);
        if ((table == null) == (query == null) || (query != null && where != null)) {
            throw new QueryException(
                    INCORRECT_DICTIONARY_DEFINITION,
                    in.position(),
                    "A source needs either a TABLE, perhaps with WHERE, or a QUERY");
        }
        return new Dictionary.Source(
                table == null
                        ? null
                        : new Name(database == null || database.isEmpty() ? null : database, table, Position.NONE),
                where == null ? null : Parser.expression(where),
                query == null ? null : Parser.query(query),
                user,
                null);
    }
}

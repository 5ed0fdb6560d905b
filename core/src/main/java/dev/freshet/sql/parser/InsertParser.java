package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.InlineData;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;

/** What follows INSERT. */
final class InsertParser {
    /** All that comes before the rows. */
    private record Header(Name table, List<Expr.Identifier> columns, Map<String, String> settings) {}

    private static final Pattern INPUT = Pattern.compile("(?i)\\binput\\s*\\(");

    private InsertParser() {}

    static Command insert(InlineData inline, int start, Tokens in) {
        if (acceptFile(in)) {
            return intoFile(inline, start, in);
        }
        return insertWith(List.of(), inline, start, in);
    }

    static Command insertWith(List<Query.With> with, InlineData inline, int start, Tokens in) {
        Header header = header(in);
        Map<String, String> settings = new LinkedHashMap<>(header.settings());
        Position position = in.position();
        Statement.Source source = source(inline, settings, in);
        if (!with.isEmpty()) {
            if (!(source instanceof Statement.FromQuery rows
                    && rows.data() == null
                    && rows.query().first().with().isEmpty())) {
                throw new QueryException(
                        SYNTAX_ERROR,
                        position,
                        "A WITH before INSERT needs a SELECT that has none of its own, and no data");
            }
            source = new Statement.FromQuery(startingWith(with, rows.query()), null);
        }
        Statement insert = StreamParser.consuming(new Statement.Insert(header.table(), header.columns(), source), in);
        return new Command(insert, null, null, Collections.unmodifiableMap(settings), in.textFrom(start));
    }

    /** Whether the statement is an INSERT that has the WITH clause of its query before it. */
    static boolean followsWith(Tokens in) {
        if (!in.at("WITH")) {
            return false;
        }
        int depth = 0;
        for (int ahead = 1; !in.peek(ahead).endsStatement(); ahead++) {
            Token token = in.peek(ahead);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (depth == 0
                    && (token.is("SELECT")
                            || (token.is("INSERT") && in.peek(ahead + 1).is("INTO")))) {
                return token.is("INSERT");
            }
        }
        return false;
    }

    private static boolean acceptFile(Tokens in) {
        return in.accept("INTO", "FUNCTION", "FILE", "(") || in.accept("INTO", "TABLE", "FUNCTION", "FILE", "(");
    }

    private static Command intoFile(InlineData inline, int start, Tokens in) {
        List<Expr> arguments = in.listUntil(")", ExpressionParser::expression);
        if (in.at("PARTITION") || (in.at("(") && !QueryParser.atSubquery(in, 0))) {
            throw in.unsupported("INSERT INTO FUNCTION with PARTITION BY or a list of columns");
        }
        Map<String, String> settings = new LinkedHashMap<>(SettingsParser.clause(in));
        Statement.Source source = source(inline, settings, in);
        if (source instanceof Statement.FromQuery select && select.data() == null) {
            settings.putAll(select.query().last().settings());
        } else if (!(source instanceof Statement.Rows given) || given.rows().isEmpty()) {
            throw in.unsupported("INSERT INTO FUNCTION with data that follows the statement");
        }
        return new Command(
                StreamParser.consuming(new Statement.InsertIntoFile(arguments, source), in),
                null,
                null,
                Collections.unmodifiableMap(settings),
                in.textFrom(start));
    }

    /** Finds where the data starts. There is no answer while more of the format's name, or the line break after it, could still come. */
    static OptionalInt dataOffset(Tokens in) {
        if (acceptFile(in)) {
            return OptionalInt.empty();
        }
        header(in);
        if (QueryParser.atQuery(in, 0) && INPUT.matcher(in.text()).find()) {
            QueryParser.query(in);
        }
        if (!in.accept("FORMAT") || in.at("VALUES")) {
            return OptionalInt.empty();
        }
        in.name();
        int start = InlineData.startOfRest(in.text(), in.offset());
        return start < in.text().length() || in.text().endsWith("\n") ? OptionalInt.of(start) : OptionalInt.empty();
    }

    /** The commas between rows are optional, as in ClickHouse's Values format. */
    static List<List<Expr>> rows(Tokens in) {
        List<List<Expr>> rows = new ArrayList<>();
        while (!in.at(Token.Kind.END) && !in.at(";")) {
            in.expect("(");
            rows.add(in.listUntil(")", InsertParser::value));
            in.accept(",");
        }
        return Collections.unmodifiableList(rows);
    }

    private static Query startingWith(List<Query.With> with, Query query) {
        return query instanceof Query.SetOperation set
                ? new Query.SetOperation(
                        set.operator(), set.distinct(), startingWith(with, set.left()), set.right(), set.position())
                : query.first().withEntries(with);
    }

    private static Expr value(Tokens in) {
        return in.at("DEFAULT") && in.peek(1).endsItem()
                ? new Expr.Default(in.take().position())
                : ExpressionParser.expression(in);
    }

    private static Header header(Tokens in) {
        in.expect("INTO");
        if (!in.peek(1).is("VALUES")) {
            in.acceptBeforeName("TABLE");
        }
        if (in.at("FUNCTION")
                && in.peek(1).isName()
                && !in.peek(1).is("VALUES")
                && in.peek(2).is("(")) {
            throw in.unsupported("INSERT INTO a function other than file()");
        }
        Name table = in.tableName();
        List<Expr.Identifier> columns = List.of();
        if (in.at("(", "*")) {
            in.expect("(", "*");
            in.refuseAny("INSERT with *", Set.of("EXCEPT", "REPLACE", "APPLY"));
            in.expect(")");
        } else if (!QueryParser.atSubquery(in, 0) && in.accept("(")) {
            columns = in.listUntil(")", InsertParser::column);
        }
        return new Header(table, columns, SettingsParser.clause(in));
    }

    private static Expr.Identifier column(Tokens in) {
        Position position = in.position();
        List<String> parts = new ArrayList<>();
        do {
            parts.add(in.name());
        } while (in.accept("."));
        return new Expr.Identifier(List.copyOf(parts), position);
    }

    private static Statement.Source source(InlineData inline, Map<String, String> settings, Tokens in) {
        if (in.accept("VALUES") || in.accept("FORMAT", "VALUES")) {
            return new Statement.Rows(rows(in));
        }
        if (in.accept("FORMAT")) {
            return data(inline, in);
        }
        if (in.accept("FROM", "INFILE")) {
            String path = in.string();
            in.refuse("COMPRESSION");
            settings.putAll(SettingsParser.clause(in));
            String format = in.accept("FORMAT") ? in.name() : null;
            settings.putAll(SettingsParser.clause(in));
            return new Statement.Infile(path, format);
        }
        if (!QueryParser.atQuery(in, 0) && !in.at("(") && !in.at("FROM")) {
            throw in.expected("VALUES, FORMAT, SELECT or FROM INFILE");
        }
        Query query = QueryParser.query(in);
        return new Statement.FromQuery(query, in.accept("FORMAT") ? data(inline, in) : null);
    }

    private static Statement.Data data(InlineData inline, Tokens in) {
        String format = in.name();
        int start = inline == InlineData.TO_END_OF_TEXT
                ? InlineData.startOfRest(in.text(), in.offset())
                : InlineData.start(in.text(), in.offset());
        int end = inline.end(in.text(), start);
        in.skipTo(end);
        return new Statement.Data(format, in.text().substring(start, end));
    }
}

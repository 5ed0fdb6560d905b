package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.parser.ColumnParser.Elements;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.Statement.OnExists;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.sql.tree.UserFunction;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What follows CREATE. */
final class CreateParser {
    /** ClickHouse's other kinds of object. A statement refuses them once it has looked for those that it supports. */
    static final Set<String> OTHER_OBJECTS = Keywords.words("""
            USER ROLE MASKING QUOTA NAMED LIVE WINDOW
            TOKEN WORKLOAD INDEX UNIQUE""");

    private CreateParser() {}

    static Statement create(Tokens in) {
        if (in.accept("DATABASE")) {
            return database(in);
        }
        boolean replace = in.accept("OR", "REPLACE");
        if (PolicyParser.acceptPolicy(in)) {
            return PolicyParser.policy(replace, in);
        }
        if (PolicyParser.acceptProfile(in)) {
            return PolicyParser.profile(replace, in);
        }
        if (in.accept("FUNCTION")) {
            return function(onExists(replace, in), in);
        }
        in.inlineFunctions();
        boolean isTemporary = in.accept("TEMPORARY", "TABLE");
        if (isTemporary || in.accept("TABLE")) {
            return table(onExists(replace, in), isTemporary, in);
        }
        if (in.accept("DICTIONARY")) {
            return DictionaryParser.create(onExists(replace, in), in);
        }
        if (in.accept("INDEX")) {
            return index(in);
        }
        in.refuseAny("CREATE", Set.of("TEMPORARY"));
        if (in.accept("WORKLOAD")) {
            OnExists onExists = onExists(replace, in);
            String name = in.name();
            in.skipCluster();
            // ClickHouse shares its resources along a tree of workloads, which changes no result. Here each stands
            // alone.
            if (in.accept("IN")) {
                in.name();
            }
            return new Statement.CreateWorkload(name, onExists, SettingsParser.clause(in));
        }
        if (in.accept("RESOURCE")) {
            onExists(replace, in);
            return resource(in);
        }
        if (in.accept("STREAM")) {
            return StreamParser.create(onExists(replace, in), in);
        }
        if (in.accept("USER")) {
            return UserParser.create(replace, in);
        }
        if (in.accept("ROLE")) {
            return UserParser.createRole(replace, in);
        }
        if (!replace && in.accept("TOKEN")) {
            return UserParser.createToken(in);
        }
        SqlSecurity security = security(SqlSecurity.UNSTATED, in);
        if (in.accept("VIEW")) {
            return view(onExists(replace, in), security, in);
        }
        if (in.accept("MATERIALIZED", "VIEW")) {
            return materializedView(onExists(replace, in), security, in);
        }
        in.refuseAny("CREATE", OTHER_OBJECTS);
        throw in.expected("TABLE, VIEW, MATERIALIZED VIEW or DATABASE");
    }

    static OnExists onExists(boolean replace, Tokens in) {
        if (replace && in.at("IF", "NOT", "EXISTS")) {
            throw in.syntaxError("OR REPLACE and IF NOT EXISTS exclude each other");
        }
        return replace ? OnExists.REPLACE : in.accept("IF", "NOT", "EXISTS") ? OnExists.SKIP : OnExists.FAIL;
    }

    private static Statement database(Tokens in) {
        boolean ifNotExists = in.accept("IF", "NOT", "EXISTS");
        String name = in.name();
        in.skipCluster();
        // Atomic is ClickHouse's default, and what every database here is.
        if (in.accept("ENGINE")) {
            in.accept("=");
            if (in.at("MATERIALIZEDPOSTGRESQL") || in.at("MATERIALIZEDMYSQL")) {
                return new Statement.CreateMirror(name, ifNotExists, mirrorEngine(in), SettingsParser.clause(in));
            } else if (in.accept("REPLICATED")) {
                // Its arguments name this server's place in a cluster that has no other.
                if (in.accept("(")) {
                    in.listUntil(")", Tokens::string);
                }
            } else if (!in.accept("ATOMIC") && !in.accept("ORDINARY") && !in.accept("MEMORY")) {
                throw in.unsupported("The database engine " + in.name());
            }
            in.accept("(", ")");
        }
        if (in.at("COMMENT")) {
            throw in.unsupported("COMMENT on a database");
        }
        return new Statement.CreateDatabase(name, ifNotExists);
    }

    static Expr.Call mirrorEngine(Tokens in) {
        Position position = in.position();
        String name = in.name();
        in.expect("(");
        return new Expr.Call(name, in.listUntil(")", ExpressionParser::expression), position);
    }

    private static Statement function(OnExists onExists, Tokens in) {
        String name = in.name();
        in.skipCluster();
        in.expect("AS");
        if (!(ExpressionParser.aliased(in) instanceof Expr.Lambda lambda)) {
            throw in.syntaxError("a function is a lambda, such as (x, y) -> x + y");
        }
        return new Statement.CreateFunction(new UserFunction(name, lambda), onExists);
    }

    /** {@code CREATE INDEX name ON table (key) TYPE ..} is an ALTER. */
    private static Statement index(Tokens in) {
        boolean ifNotExists = in.accept("IF", "NOT", "EXISTS");
        String name = in.name();
        in.expect("ON");
        Name table = StatementParser.localName(in);
        return new Statement.Alter(
                table, List.of(new Alteration.AddElement(ElementParser.index(name, in), ifNotExists)));
    }

    /** Sharing out threads and disks changes no result, so nothing is kept. A resource that turns queries away is refused. */
    private static Statement resource(Tokens in) {
        in.name();
        in.skipCluster();
        in.expect("(");
        do {
            if (in.accept("READ") || in.accept("WRITE")) {
                if (!in.accept("ANY", "DISK")) {
                    in.expect("DISK");
                    in.name();
                }
            } else if (!in.accept("MASTER", "THREAD") && !in.accept("WORKER", "THREAD")) {
                throw in.unsupported("A resource other than threads and disks");
            }
        } while (in.accept(","));
        return in.closed(SystemParser.NOTHING);
    }

    static Statement table(OnExists onExists, boolean isTemporary, Tokens in) {
        Name name = StatementParser.temporaryIf(isTemporary, name(in));
        Elements elements = ColumnParser.elements(in);
        if (!isTemporary && atLike(in) && in.peek(2).is("(")) {
            // Such a table stores nothing, and calls the function at each read.
            in.take();
            Query.Select rows = Query.Select.of(List.of(new Expr.Star(in.position())), FromParser.from(in), null);
            return new Statement.CreateView(
                    name, onExists, elements.columns(), SqlSecurity.UNSTATED, rows, comment(null, in));
        }
        Name like = atLike(in) ? like(in) : null;
        TableLayout layout = LayoutParser.layout(elements.primaryKey(), in);
        String comment = comment(null, in);
        Statement.Contents contents = in.accept("EMPTY")
                ? Statement.Contents.EMPTY
                : in.accept("CLONE") ? Statement.Contents.CLONED : Statement.Contents.USUAL;
        if (contents == Statement.Contents.CLONED && (like != null || !atLike(in))) {
            throw in.expected("AS and a table");
        }
        if (like == null && atLike(in)) {
            like = like(in);
            layout = layout.equals(TableLayout.NONE) ? LayoutParser.layout(List.of(), in) : layout;
        }
        Query query = like == null && in.accept("AS") ? QueryParser.query(in) : null;
        if (isTemporary && layout.equals(TableLayout.NONE)) {
            layout = layout.withEngine(new Expr.Call("Memory", List.of(), name.position()));
        }
        return new Statement.CreateTable(
                name,
                onExists,
                elements.columns(),
                elements.others(),
                layout,
                like,
                query,
                contents,
                comment(comment, in));
    }

    /** A MergeTree's SETTINGS may also hold those of the statement itself, which this moves to the given map. */
    static Statement withoutQuerySettings(Statement.CreateTable create, Map<String, String> ofStatement) {
        TableLayout layout = create.layout();
        if (layout.engine() != null && !layout.engine().name().endsWith("MergeTree")) {
            return create;
        }
        Map<String, String> own = new LinkedHashMap<>();
        layout.settings()
                .forEach((name, value) -> (ObjectSettings.TABLE.has(name) || !QuerySettings.GROUP.has(name)
                                ? own
                                : ofStatement)
                        .put(name, value));
        return new Statement.CreateTable(
                create.name(),
                create.onExists(),
                create.columns(),
                create.elements(),
                layout.withSettings(Collections.unmodifiableMap(own)),
                create.like(),
                create.query(),
                create.contents(),
                create.comment());
    }

    private static boolean atLike(Tokens in) {
        return in.at("AS") && in.peek(1).isName() && !QueryParser.atQuery(in, 1);
    }

    private static Name like(Tokens in) {
        in.take();
        Name like = in.tableName();
        if (in.at("(")) {
            throw in.unsupported("A table function after ENGINE or in a temporary table");
        }
        return like;
    }

    private static Statement view(OnExists onExists, SqlSecurity leading, Tokens in) {
        Name name = name(in);
        List<ColumnDeclaration> columns = viewElements(in).columns();
        SqlSecurity security = security(leading, in);
        String comment = comment(null, in);
        in.expect("AS");
        return new Statement.CreateView(name, onExists, columns, security, QueryParser.query(in), comment(comment, in));
    }

    private static Statement materializedView(OnExists onExists, SqlSecurity leading, Tokens in) {
        Name name = name(in);
        RefreshClause refresh = in.accept("REFRESH") ? RefreshParser.clause(in) : null;
        Name target = in.accept("TO") ? in.tableName() : null;
        Elements elements = viewElements(in);
        List<Expr> clusterBy = in.accept("CLUSTER", "BY") ? LayoutParser.key(in) : List.of();
        if (target != null && in.at("ENGINE")) {
            throw in.syntaxError("a materialized view cannot have both TO and ENGINE");
        }
        TableLayout layout = LayoutParser.layout(elements.primaryKey(), in);
        boolean populate = in.accept("POPULATE");
        boolean empty = refresh != null && in.accept("EMPTY");
        List<Expr> expectations = expectations(refresh, List.of(), in);
        empty |= refresh != null && in.accept("EMPTY");
        in.refuse("EMPTY");
        SqlSecurity security = security(leading, in);
        if (security.kind() == SqlSecurity.Kind.INVOKER) {
            throw new QueryException(
                    QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                    name.position(),
                    "Nobody invokes the query of a materialized view, so it cannot have SQL SECURITY INVOKER");
        }
        expectations = expectations(refresh, expectations, in);
        String comment = comment(null, in);
        expectations = expectations(refresh, expectations, in);
        in.expect("AS");
        Query query = QueryParser.query(in);
        return new Statement.CreateMaterializedView(
                name,
                onExists,
                target,
                elements.columns(),
                clusterBy,
                layout,
                populate,
                refresh,
                empty,
                expectations,
                security,
                query,
                comment(comment, in));
    }

    /** A refreshable view's EXPECT may stand anywhere among the last clauses before AS. */
    private static List<Expr> expectations(@Nullable RefreshClause refresh, List<Expr> earlier, Tokens in) {
        return refresh != null && earlier.isEmpty() && in.accept("EXPECT")
                ? in.parenthesized(ExpressionParser::expression)
                : earlier;
    }

    private static Elements viewElements(Tokens in) {
        Elements elements = ColumnParser.elements(in);
        if (elements.others().stream().anyMatch(TableElement.Constraint.class::isInstance)) {
            throw in.unsupported("A CONSTRAINT on a view");
        }
        return elements;
    }

    private static Name name(Tokens in) {
        Name name = StatementParser.localName(in);
        in.refuse("UUID");
        return name;
    }

    /** The comment may stand before the query or after it. */
    private static @Nullable String comment(@Nullable String earlier, Tokens in) {
        return earlier == null && in.accept("COMMENT") ? in.string() : earlier;
    }

    /** The two clauses may come in either order, and before the word VIEW or after the columns. */
    private static SqlSecurity security(SqlSecurity earlier, Tokens in) {
        if (in.accept("DEFINER")) {
            in.accept("=");
            String user = GrantParser.grantee(in);
            return security(new SqlSecurity(user.isEmpty() ? null : user, earlier.kind()), in);
        }
        if (!in.accept("SQL", "SECURITY")) {
            return earlier;
        }
        if (!in.peek().key().matches("DEFINER|INVOKER|NONE")) {
            throw in.expected("DEFINER, INVOKER or NONE");
        }
        return security(
                new SqlSecurity(
                        earlier.definer(), SqlSecurity.Kind.valueOf(in.take().key())),
                in);
    }
}

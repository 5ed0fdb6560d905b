package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.ExplainOptions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.Statement.Listing;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW, DESCRIBE, EXISTS and EXPLAIN. Each reads what follows its first word. */
final class InspectionParser {
    private static final Set<String> OTHER_EXPLAINS = Keywords.words("TABLE CURRENT INSERT CREATE ALTER DROP");

    private InspectionParser() {}

    static Statement show(Tokens in) {
        if (in.accept("CREATE")
                || (in.peek().key().matches("TABLE|VIEW|DATABASE|DICTIONARY")
                        && in.peek(1).isName())) {
            return showCreate(in);
        }
        if (in.accept("GRANTS")) {
            return new Statement.ShowGrants(in.accept("FOR") ? GrantParser.grantee(in) : "");
        }
        if (in.accept("TOKENS")) {
            return new Statement.ShowTokens(in.accept("FOR") ? GrantParser.grantee(in) : "");
        }
        if (in.at("USERS") || in.at("ROLES")) {
            return new Statement.ShowAccounts(in.take().is("ROLES"));
        }
        if (in.accept("ROW", "POLICIES") || in.accept("POLICIES")) {
            return showColumn("name", "row_policies");
        }
        if (in.accept("SETTINGS", "PROFILES") || in.accept("PROFILES")) {
            return showColumn("name", "settings_profiles");
        }
        if (in.at("CURRENT", "ROLES") || in.at("ENABLED", "ROLES")) {
            String table = in.take().is("CURRENT") ? "current_roles" : "enabled_roles";
            in.take();
            return showColumn("role_name", table);
        }
        if (in.accept("CLUSTERS")) {
            return showColumn("cluster", "clusters");
        }
        if (in.accept("PROCESSLIST")) {
            return showProcesses();
        }
        if (in.accept("ENGINES")) {
            return showEngines();
        }
        if (in.accept("FUNCTIONS")) {
            return showFunctions(filter(in));
        }
        if (in.at("SETTINGS") || in.at("CHANGED", "SETTINGS")) {
            boolean changedOnly = in.accept("CHANGED");
            in.take();

            return showSettings(changedOnly, filter(in));
        }
        if (in.accept("COLUMNS") || in.accept("FIELDS")) {
            return columns(in);
        }
        if (in.at("TEMPORARY", "TABLES") || in.at("FULL", "TEMPORARY", "TABLES")) {
            boolean full = in.accept("FULL");
            in.expect("TEMPORARY", "TABLES");
            return showTemporaryTables(full, filter(in));
        }
        if (in.accept("FULL", "TABLES")) {
            return listing(Listing.FULL_TABLES, in);
        }
        if (in.accept("DATABASES")) {
            return new Statement.Show(Listing.DATABASES, null, filter(in));
        }
        if (in.at("STREAMS") || in.at("FULL", "STREAMS")) {
            boolean full = in.accept("FULL");
            in.take();
            return new Statement.ShowStreams(full, database(in), filter(in));
        }
        if (in.accept("TABLES")) {
            return listing(Listing.TABLES, in);
        }
        if (in.accept("DICTIONARIES")) {
            return listing(Listing.DICTIONARIES, in);
        }
        if (in.accept("MATERIALIZED", "VIEWS")) {
            return listing(Listing.MATERIALIZED_VIEWS, in);
        }
        throw in.at(Token.Kind.WORD)
                ? in.unsupported("SHOW " + in.peek().key())
                : in.expected("TABLES, DATABASES, MATERIALIZED VIEWS or CREATE");
    }

    static Statement describe(Tokens in) {
        if (in.acceptBeforeName("STREAM")) {
            return new Statement.DescribeStream(in.tableName());
        }
        if (in.at("TABLE") && !in.peek(1).endsStatement() && !in.peek(1).is(".")) {
            in.take();
        }
        return new Statement.Describe(
                QueryParser.atQuery(in, 0) ? new From.Derived(QueryParser.query(in), null) : FromParser.table(in));
    }

    static Statement exists(Tokens in) {
        return in.acceptBeforeName("DATABASE")
                ? new Statement.ExistsDatabase(in.name())
                : new Statement.Exists(tableOrView("EXISTS", in));
    }

    static Statement explain(Tokens in) {
        if (in.accept("REFRESH")) {
            in.accept("MATERIALIZED", "VIEW");
            return new Statement.ExplainRefresh(in.tableName());
        }
        ExplainOptions options = explainOptions(in);
        return new Statement.Explain(QueryParser.query(in), options);
    }

    static ExplainOptions explainOptions(Tokens in) {
        ExplainOptions.Kind kind = Stream.of(ExplainOptions.Kind.values())
                .filter(each -> in.accept(each.words().split(" ")))
                .findFirst()
                .orElse(ExplainOptions.Kind.PLAN);
        SortedSet<String> flags = new TreeSet<>();
        if (in.peek().isName() && in.peek(1).is("=")) {
            SettingsParser.assignments(in).forEach((name, value) -> {
                if (!value.matches("0|false") && flags.add(name) && !kind.takes(name)) {
                    throw in.unsupported("The option " + name + " of EXPLAIN " + kind.words());
                }
            });
        }
        in.refuseAny("EXPLAIN", OTHER_EXPLAINS);
        return new ExplainOptions(kind, flags);
    }

    private static Statement columns(Tokens in) {
        if (!in.accept("IN")) {
            in.expect("FROM");
        }
        Name table = in.tableName();
        return showColumns(table.database() != null ? table.database() : database(in), table.table(), filter(in));
    }

    private static Statement showCreate(Tokens in) {
        if (PolicyParser.acceptPolicy(in)) {
            return new Statement.ShowCreatePolicy(PolicyParser.policyNames(in).get(0));
        }
        if (PolicyParser.acceptProfile(in)) {
            return new Statement.ShowCreateProfile(UserParser.name(in));
        }
        boolean role = in.at("ROLE");
        // Alone, either word is a table's name.
        if ((role || in.at("USER"))
                && (in.peek(1).is(Token.Kind.STRING) || (in.peek(1).isName() && !Keywords.isFollower(in.peek(1))))) {
            in.take();
            return new Statement.ShowCreateAccount(GrantParser.grantee(in), role);
        }
        return in.acceptBeforeName("DATABASE")
                ? new Statement.ShowCreateDatabase(in.name())
                : new Statement.ShowCreate(tableOrView("SHOW CREATE", in));
    }

    private static Name tableOrView(String statement, Tokens in) {
        if (in.peek(1).isName() && !Keywords.isFollower(in.peek(1))) {
            in.refuseAny(statement, CreateParser.OTHER_OBJECTS);
        }
        boolean isTemporary =
                in.acceptBeforeName("TEMPORARY") || (in.at("TEMPORARY", "TABLE") && in.accept("TEMPORARY"));
        if (!in.accept("MATERIALIZED", "VIEW")
                && !in.acceptBeforeName("VIEW")
                && !in.acceptBeforeName("STREAM")
                && !in.acceptBeforeName("DICTIONARY")) {
            StatementParser.skipTableKeyword(in);
        }
        return StatementParser.temporaryIf(isTemporary, in.tableName());
    }

    private static Statement listing(Listing listing, Tokens in) {
        return new Statement.Show(listing, database(in), filter(in));
    }

    private static @Nullable String database(Tokens in) {
        return in.accept("FROM") || in.accept("IN") ? in.name() : null;
    }

    private static @Nullable Expr filter(Tokens in) {
        Position position = in.position();
        Expr filter;
        boolean negated = in.accept("NOT");
        if (in.at("LIKE") || in.at("ILIKE")) {
            String function = in.take().is("LIKE") ? (negated ? "notLike" : "like") : (negated ? "notILike" : "ilike");
            Expr name = new Expr.Identifier(List.of("name"), position);
            filter = new Expr.Call(function, List.of(name, OperandParser.string(in.string(), position)), position);
        } else if (negated) {
            throw in.expected("LIKE or ILIKE");
        } else {
            filter = QueryParser.clause("WHERE", in);
        }
        in.refuseAny("SHOW with", Set.of("LIMIT"));
        return filter;
    }

    private static Statement showProcesses() {
        return select("* FROM system.processes", null, "elapsed DESC");
    }

    private static Statement showColumn(String column, String table) {
        return select(column + " FROM system." + table, null, column);
    }

    private static Statement showEngines() {
        return select("* FROM system.table_engines", null, "name");
    }

    private static Statement showFunctions(@Nullable Expr filter) {
        return select("* FROM system.functions", filter, "name");
    }

    private static Statement showSettings(boolean changedOnly, @Nullable Expr filter) {
        return select(
                "name, type, value FROM (SELECT * FROM system.settings%s)"
                        .formatted(changedOnly ? " WHERE changed" : ""),
                filter,
                "name");
    }

    private static Statement showTemporaryTables(boolean full, @Nullable Expr filter) {
        return select(
                (full ? "name, engine" : "name") + " FROM (SELECT * FROM system.tables WHERE is_temporary)",
                filter,
                "name");
    }

    private static Statement showColumns(@Nullable String database, String table, @Nullable Expr filter) {
        return select(
                """
                name AS field, type, if(startsWith(type, 'Nullable') OR startsWith(type, 'LowCardinality(Nullable'), 'YES', 'NO') AS `null`,
                trim(concat(if(is_in_primary_key, 'PRI', ''), if(is_in_sorting_key, ' SOR', ''))) AS key,
                if(default_kind = '', NULL, default_expression) AS `default`, '' AS extra
                FROM (SELECT * FROM system.columns WHERE database = %s AND table = %s)""".formatted(database == null ? "currentDatabase()" : Quoting.string(database), Quoting.string(table)),
                filter,
                "field");
    }

    /** Some SHOW statements are short for a query of a system table. The filter is a condition on {@code name}. */
    private static Statement select(String what, @Nullable Expr filter, String order) {
        String where = filter == null ? "" : " WHERE " + SqlText.of(filter);
        return new Statement.Select(Parser.query("SELECT " + what + where + " ORDER BY " + order));
    }
}

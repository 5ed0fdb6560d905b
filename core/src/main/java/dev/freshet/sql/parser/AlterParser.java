package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Alteration.Partition;
import dev.freshet.sql.tree.Alteration.PartitionAction;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** ALTER TABLE, and the UPDATE and DELETE statements that mean the same. Each reads what follows its first word. */
final class AlterParser {
    private static final Set<String> VERBS = Keywords.words("""
            ADD DROP MODIFY RENAME COMMENT UPDATE DELETE REMOVE RESET ATTACH DETACH REPLACE MOVE MATERIALIZE CLEAR
            ALTER FREEZE UNFREEZE FETCH FORGET APPLY REWRITE""");

    private AlterParser() {}

    private static Statement database(Tokens in) {
        String name = in.name();
        in.skipCluster();
        if (in.accept("MODIFY", "SETTING")) {
            return new Statement.AlterMirror(name, null, SettingsParser.assignments(in));
        } else if (!in.accept("MODIFY", "ENGINE")) {
            throw in.unsupported("ALTER DATABASE, other than with MODIFY SETTING or MODIFY ENGINE,");
        }
        in.accept("=");
        return new Statement.AlterMirror(name, CreateParser.mirrorEngine(in), Map.of());
    }

    static Statement alter(Tokens in) {
        if (in.accept("USER")) {
            return UserParser.alter(in);
        }
        if (in.accept("ROLE")) {
            return UserParser.alterRole(in);
        }
        if (PolicyParser.acceptPolicy(in)) {
            return PolicyParser.policy(null, in);
        }
        if (PolicyParser.acceptProfile(in)) {
            return PolicyParser.profile(null, in);
        }
        in.refuseAny("ALTER", CreateParser.OTHER_OBJECTS);
        if (in.accept("DATABASE")) {
            return database(in);
        }
        if (in.accept("MATERIALIZED", "VIEW")) {
            return ViewAlterParser.alter(in);
        }
        if (in.accept("STREAM")) {
            return StreamParser.alter(in);
        }
        boolean isTemporary = in.accept("TEMPORARY");
        in.expect("TABLE");
        Name table = StatementParser.temporaryIf(isTemporary, StatementParser.localName(in));
        in.inlineFunctions();
        List<List<Alteration>> commands = in.list(AlterParser::enclosedCommand);
        return new Statement.Alter(
                table, commands.stream().flatMap(List::stream).toList());
    }

    static Statement update(Tokens in) {
        Name table = StatementParser.localName(in);
        in.expect("SET");
        return new Statement.Alter(table, List.of(assignments(in)));
    }

    static Statement delete(Tokens in) {
        in.expect("FROM");
        return new Statement.Alter(StatementParser.localName(in), List.of(new Alteration.Delete(where(in))));
    }

    /** What follows PARTITION. */
    static Partition partition(Tokens in) {
        if (in.at("ID") && in.peek(1).is(Token.Kind.STRING)) {
            in.take();
            return new Partition(null, in.string());
        }
        return new Partition(in.accept("ALL") ? null : ExpressionParser.expression(in), null);
    }

    /** Commas part both the commands and the lists inside them. */
    private static <T> List<T> listWithinCommand(Function<Tokens, T> item, Tokens in) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.apply(in));
        } while (in.at(",") && !(VERBS.contains(in.peek(1).key()) && in.peek(2).isName()) && in.accept(","));
        return List.copyOf(items);
    }

    private static List<Alteration> enclosedCommand(Tokens in) {
        boolean enclosed = in.accept("(");
        List<Alteration> commands =
                in.accept("ADD", "COLUMN") ? addColumn(in) : skipHintCommand(in) ? List.of() : List.of(command(in));
        if (enclosed) {
            in.expect(")");
        }
        return commands;
    }

    /** Passes over MATERIALIZE and CLEAR of an index or a projection. Neither can change a result, and a projection keeps itself whole. */
    private static boolean skipHintCommand(Tokens in) {
        if (!(in.peek(1).is("INDEX") || in.peek(1).is("PROJECTION"))
                || !in.peek().key().matches("MATERIALIZE|CLEAR")) {
            return false;
        }
        in.take();
        in.take();
        in.accept("IF", "EXISTS");
        in.name();
        inPartition(in);
        return true;
    }

    private static Partition inPartition(Tokens in) {
        return in.accept("IN", "PARTITION") ? partition(in) : new Partition(null, null);
    }

    private static Alteration command(Tokens in) {
        if (in.accept("UPDATE")) {
            return assignments(in);
        }
        if (in.accept("DELETE")) {
            return new Alteration.Delete(where(in));
        }
        Token verb = in.peek();
        if (!VERBS.contains(verb.key())) {
            throw in.expected("a command such as UPDATE, DELETE, ADD COLUMN or DROP PARTITION");
        }
        in.take();
        if (!in.at(Token.Kind.WORD) && !verb.is("FREEZE")) {
            throw in.expected("what to " + verb.key());
        }
        String command = (verb.key() + " " + in.take().key()).strip();
        return switch (command) {
            case "DROP COLUMN" -> dropColumn(in.accept("IF", "EXISTS"), in);
            case "RENAME COLUMN" -> renameColumn(in.accept("IF", "EXISTS"), in);
            case "MODIFY COLUMN", "ALTER COLUMN" -> modifyColumn(in.accept("IF", "EXISTS"), in);
            case "COMMENT COLUMN" -> commentColumn(in.accept("IF", "EXISTS"), in);
            case "MODIFY ORDER" -> modifyOrderBy(in);
            case "MODIFY TTL" -> new Alteration.ModifyTtl(LayoutParser.kept(listWithinCommand(LayoutParser::ttl, in)));
            case "MATERIALIZE TTL" -> new Alteration.MaterializeTtl(inPartition(in));
            case "CLEAR COLUMN", "MATERIALIZE COLUMN" -> resetColumn(verb.is("CLEAR"), in.accept("IF", "EXISTS"), in);
            case "ADD CONSTRAINT" -> addElement(ElementParser::constraint, in);
            case "ADD INDEX" -> addElement(ElementParser::index, in);
            case "ADD PROJECTION" -> addElement(ElementParser::projection, in);
            case "DROP CONSTRAINT" -> dropElement(TableElement.Constraint.class, in);
            case "DROP INDEX" -> dropElement(TableElement.SkipIndex.class, in);
            case "DROP PROJECTION" -> dropElement(TableElement.Projection.class, in);
            case "MODIFY COMMENT" -> new Alteration.ModifyComment(in.string());
            case "MODIFY SAMPLE", "REMOVE SAMPLE" -> modifySampleBy(verb.is("MODIFY"), in);
            case "REMOVE TTL" -> new Alteration.ModifyTtl(List.of());
            case "MODIFY SETTING" -> new Alteration.ModifySettings(SettingsParser.assignments(in), List.of());
            case "RESET SETTING" -> new Alteration.ModifySettings(Map.of(), listWithinCommand(Tokens::name, in));
            case "MODIFY REFRESH" -> new Alteration.ModifyRefresh(RefreshParser.clause(in));
            case "MODIFY QUERY" -> new Alteration.ModifyQuery(QueryParser.query(in));
            case "DROP PARTITION", "DETACH PARTITION", "ATTACH PARTITION", "REPLACE PARTITION", "MOVE PARTITION" ->
                onPartition(PartitionAction.valueOf(verb.key()), in);
            default ->
                throw new QueryException(
                        NOT_IMPLEMENTED, verb.position(), "ALTER TABLE .. " + command + " is not supported");
        };
    }

    private static Alteration assignments(Tokens in) {
        Map<String, Expr> assignments = new LinkedHashMap<>();
        do {
            Position position = in.position();
            String column = in.columnName();
            in.expect("=");
            if (assignments.put(column, ExpressionParser.expression(in)) != null) {
                throw new QueryException(DUPLICATE_COLUMN, position, "Column " + column + " is assigned twice");
            }
        } while (in.accept(","));
        return new Alteration.Update(Collections.unmodifiableMap(assignments), where(in));
    }

    private static Expr where(Tokens in) {
        in.refuse("IN", "PARTITION");
        in.expect("WHERE");
        return ExpressionParser.expression(in);
    }

    /** The columns of a Nested stay together, each placed after the one before. */
    private static List<Alteration> addColumn(Tokens in) {
        boolean ifNotExists = in.accept("IF", "NOT", "EXISTS");
        List<ColumnDeclaration> columns = ColumnParser.columns(in);
        boolean first = in.accept("FIRST");
        String after = first ? null : after(in);
        List<Alteration> commands = new ArrayList<>();
        for (ColumnDeclaration column : columns) {
            commands.add(new Alteration.AddColumn(column, ifNotExists, first, after));
            first = false;
            after = column.name();
        }
        return commands;
    }

    private static Alteration resetColumn(boolean clears, boolean ifExists, Tokens in) {
        return new Alteration.ResetColumn(in.columnName(), clears, ifExists, inPartition(in));
    }

    /** The order of indexes and projections means nothing, so a new one comes last. */
    private static Alteration addElement(Function<Tokens, TableElement> parser, Tokens in) {
        boolean ifNotExists = in.accept("IF", "NOT", "EXISTS");
        TableElement element = parser.apply(in);
        if (!in.accept("FIRST")) {
            after(in);
        }
        return new Alteration.AddElement(element, ifNotExists);
    }

    private static Alteration dropElement(Class<? extends TableElement> kind, Tokens in) {
        boolean ifExists = in.accept("IF", "EXISTS");
        return new Alteration.DropElement(kind, in.name(), ifExists);
    }

    private static Alteration modifySampleBy(boolean hasKey, Tokens in) {
        in.expect("BY");
        return new Alteration.ModifySampleBy(hasKey ? ExpressionParser.expression(in) : null);
    }

    private static Alteration dropColumn(boolean ifExists, Tokens in) {
        return new Alteration.DropColumn(in.columnName(), ifExists);
    }

    private static Alteration renameColumn(boolean ifExists, Tokens in) {
        String name = in.columnName();
        in.expect("TO");
        return new Alteration.RenameColumn(name, in.columnName(), ifExists);
    }

    private static Alteration modifyColumn(boolean ifExists, Tokens in) {
        Position position = in.position();
        String name = in.columnName();
        in.acceptBeforeName("TYPE");
        ColumnDeclaration column = ColumnParser.column(name, position, in);
        in.refuseAny("MODIFY COLUMN ..", Set.of("MODIFY", "RESET"));
        if (column.type() == null && in.accept("REMOVE")) {
            if (!in.peek().key().matches("DEFAULT|MATERIALIZED|ALIAS|COMMENT|TTL|CODEC|SETTINGS")) {
                throw in.expected("a property such as DEFAULT, COMMENT or TTL");
            }
            return new Alteration.RemoveProperty(column.name(), in.take().key(), ifExists);
        }
        boolean first = in.accept("FIRST");
        return new Alteration.ModifyColumn(column, ifExists, first, first ? null : after(in));
    }

    private static Alteration commentColumn(boolean ifExists, Tokens in) {
        Position position = in.position();
        ColumnDeclaration column = new ColumnDeclaration(
                in.columnName(), null, ColumnDeclaration.Kind.PLAIN, null, in.string(), null, position);
        return new Alteration.ModifyColumn(column, ifExists, false, null);
    }

    private static @Nullable String after(Tokens in) {
        return in.accept("AFTER") ? in.columnName() : null;
    }

    private static Alteration modifyOrderBy(Tokens in) {
        in.expect("BY");
        return new Alteration.ModifyOrderBy(LayoutParser.key(in));
    }

    private static Alteration onPartition(PartitionAction action, Tokens in) {
        Partition partition = partition(in);
        Name other = null;
        if (action == PartitionAction.MOVE) {
            in.expect("TO");
            in.refuseAny("MOVE PARTITION TO", Set.of("DISK", "VOLUME", "SHARD"));
            in.expect("TABLE");
            other = in.tableName();
        } else if (action == PartitionAction.REPLACE || (action == PartitionAction.ATTACH && in.at("FROM"))) {
            in.expect("FROM");
            other = in.tableName();
        }
        return new Alteration.OnPartition(action, partition, other);
    }
}

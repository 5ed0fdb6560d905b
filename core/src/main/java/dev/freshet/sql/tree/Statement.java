package dev.freshet.sql.tree;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement as written. A setting's value is its literal's text, without quotes. */
public sealed interface Statement {
    record Select(Query query) implements Statement {}

    record Subscribe(Query query) implements Statement {}

    record Insert(Name table, List<Expr.Identifier> columns, Source source) implements Statement {}

    /** INSERT INTO FUNCTION file(..), from a query or from VALUES in the statement. */
    record InsertIntoFile(List<Expr> arguments, Source source) implements Statement {}

    /** Where an INSERT's rows come from. */
    sealed interface Source {}

    /** {@code VALUES (..), (..)} or {@code FORMAT Values (..)}. With no rows, they follow as data. */
    record Rows(List<List<Expr>> rows) implements Source {}

    /** With {@code FORMAT name} after the query, the data is what its {@code input()} reads. */
    record FromQuery(Query query, @Nullable Data data) implements Source {}

    /** {@code FORMAT name}. The inline text is what followed in the statement, or empty. */
    record Data(String format, String inline) implements Source {}

    record Infile(String path, @Nullable String format) implements Source {}

    /** ALTER TABLE. {@code UPDATE t SET ..} and {@code DELETE FROM t} are this too, with one command. */
    record Alter(Name table, List<Alteration> commands) implements Statement {}

    /** What CREATE does when the name is taken. */
    enum OnExists {
        FAIL,
        SKIP,
        REPLACE
    }

    record CreateDatabase(String name, boolean ifNotExists) implements Statement {}

    /** CREATE DATABASE with an engine that follows a database on another server. */
    record CreateMirror(String name, boolean ifNotExists, Expr.Call engine, Map<String, String> settings)
            implements Statement {}

    /** ALTER DATABASE, with MODIFY ENGINE or MODIFY SETTING. */
    record AlterMirror(String name, Expr.@Nullable Call engine, Map<String, String> settings) implements Statement {}

    record SyncDatabase(String name) implements Statement {}

    /** {@code like} is the table of {@code AS other}. A temporary table's database is {@link Place#TEMPORARY}. */
    record CreateTable(
            Name name,
            OnExists onExists,
            List<ColumnDeclaration> columns,
            List<TableElement> elements,
            TableLayout layout,
            @Nullable Name like,
            @Nullable Query query,
            Contents contents,
            @Nullable String comment)
            implements Statement {}

    /** A new table usually gets its query's rows. EMPTY leaves them out, and CLONE takes those of the table that it is like. */
    enum Contents {
        USUAL,
        EMPTY,
        CLONED
    }

    record CreateView(
            Name name,
            OnExists onExists,
            List<ColumnDeclaration> columns,
            SqlSecurity security,
            Query query,
            @Nullable String comment)
            implements Statement {}

    /** Managed when it has no schedule, target or engine: its SETTINGS are then the layout's only content. */
    record CreateMaterializedView(
            Name name,
            OnExists onExists,
            @Nullable Name target,
            List<ColumnDeclaration> columns,
            List<Expr> clusterBy,
            TableLayout layout,
            boolean populate,
            @Nullable RefreshClause refresh,
            boolean empty,
            List<Expr> expectations,
            SqlSecurity security,
            Query query,
            @Nullable String comment)
            implements Statement {}

    record CreateDictionary(
            Name name,
            OnExists onExists,
            Dictionary dictionary,
            @Nullable String comment) implements Statement {}

    record FlushLogs() implements Statement {}

    record RenameDatabase(String from, String to) implements Statement {}

    /** SYSTEM RELOAD DICTIONARY, or without a name SYSTEM RELOAD DICTIONARIES. */
    record ReloadDictionary(@Nullable Name name) implements Statement {}

    record CreateFunction(UserFunction function, OnExists onExists) implements Statement {}

    record DropFunction(String name, boolean ifExists) implements Statement {}

    /** {@code at} is the stream of {@code AT (STREAM => s)}. */
    record CreateStream(
            Name name,
            OnExists onExists,
            Name source,
            boolean onView,
            @Nullable Name at,
            boolean appendOnly,
            @Nullable String comment)
            implements Statement {}

    record DropStream(Name name, boolean ifExists) implements Statement {}

    record ShowStreams(
            boolean full,
            @Nullable String database,
            @Nullable Expr filter) implements Statement {}

    record DescribeStream(Name name) implements Statement {}

    /** A SELECT in which these streams are read WITH CONSUME, or else WITH RECEIPT. */
    record Consume(Query query, List<Name> streams, boolean withReceipt) implements Statement {}

    /** ALTER STREAM .. ACKNOWLEDGE. */
    record Acknowledge(Name stream, Expr receipt) implements Statement {}

    /** CLUSTER BY. DROP CLUSTER KEY has an empty key, and RECLUSTER none. */
    record ClusterView(Name view, @Nullable List<Expr> key) implements Statement {}

    /** Changes a managed view's settings, or its comment unless that is null. */
    record ConfigureView(
            Name view,
            Map<String, String> changed,
            List<String> reset,
            @Nullable String comment) implements Statement {}

    record DropDatabase(String name, boolean ifExists, boolean sync) implements Statement {}

    /** DROP TABLE drops anything. With {@code sync}, UNDROP cannot bring it back. */
    record Drop(List<Name> names, Kind kind, boolean ifExists, boolean sync) implements Statement {}

    record Undrop(Name name, @Nullable String uuid) implements Statement {}

    enum Kind {
        TABLE,
        VIEW,
        DICTIONARY
    }

    record Truncate(Name table, boolean ifExists) implements Statement {}

    /** {@code deduplicateBy} is null without DEDUPLICATE, and empty for all columns. COMPACT means the same as FINAL. */
    record Optimize(
            Name table,
            Alteration.@Nullable Partition partition,
            boolean isFinal,
            @Nullable List<String> deduplicateBy,
            boolean cleanup)
            implements Statement {}

    /** RENAME TABLE a TO b, c TO d; or EXCHANGE TABLES a AND b. */
    record Rename(List<Name> from, List<Name> to, boolean exchange, Set<Name> ifExists) implements Statement {}

    /** DETACH TABLE and ATTACH TABLE. */
    /** ATTACH or DETACH. {@code ifNeeded} is IF NOT EXISTS for the one, and IF EXISTS for the other. */
    record Attach(Name name, boolean attach, boolean ifNeeded) implements Statement {}

    record Refresh(Name view, Extent extent) implements Statement {}

    /** How much a refresh rebuilds. Only with DISCARD may it erase rows that nothing could give again. */
    enum Extent {
        USUAL,
        FULL,
        FULL_DISCARD
    }

    record DropArrangements() implements Statement {}

    /** SYSTEM START or STOP MERGES; without a name, of all tables. */
    record SwitchMerges(@Nullable Name table, boolean start) implements Statement {}

    /** SYSTEM START or STOP EXTERNAL WRITES. */
    record SwitchExternalWrites(boolean start) implements Statement {}

    /** SYSTEM START VIEW v and its kin; without a name, for all views. */
    record SteerView(Steering steering, @Nullable Name view) implements Statement {}

    enum Steering {
        START,
        STOP,
        PAUSE,
        CANCEL,
        REFRESH,
        CASCADE,
        WAIT
    }

    /** SYSTEM TEST VIEW. Without a time, it is UNSET FAKE TIME. */
    record FakeTime(Name view, @Nullable String time) implements Statement {}

    record CreateWorkload(String name, OnExists onExists, Map<String, String> settings) implements Statement {}

    record DropWorkload(String name, boolean ifExists) implements Statement {}

    record CreateUser(List<String> names, OnExists onExists, UserOptions options) implements Statement {}

    /** SET DEFAULT ROLE is this too. Here and below, the empty name is that of the current user. */
    record AlterUser(
            List<String> names, boolean ifExists, @Nullable String newName, UserOptions options) implements Statement {}

    record CreateRole(
            List<String> names, OnExists onExists, @Nullable List<SettingRule> settings) implements Statement {}

    /** Whatever is null stays as it is. */
    record AlterRole(
            String name,
            boolean ifExists,
            @Nullable String newName,
            @Nullable List<SettingRule> settings) implements Statement {}

    /** Without roles, it is SET ROLE DEFAULT. */
    record SetRole(UserOptions.@Nullable Names roles) implements Statement {}

    /** The forms of CREATE, as {@link OnExists} has them, and those of ALTER. */
    enum Defining {
        FAIL,
        SKIP,
        REPLACE,
        ALTER,
        ALTER_IF_EXISTS;

        public boolean alters() {
            return this == ALTER || this == ALTER_IF_EXISTS;
        }
    }

    record PolicyName(String name, Place place) {}

    /** CREATE or ALTER of row policies. Here and for profiles, a clause that was left out is null. */
    record DefinePolicy(
            List<PolicyName> names,
            Defining mode,
            @Nullable String newName,
            @Nullable Expr condition,
            @Nullable Boolean restrictive,
            UserOptions.@Nullable Names holders)
            implements Statement {}

    record DropPolicies(List<PolicyName> names, boolean ifExists) implements Statement {}

    record ShowCreatePolicy(PolicyName name) implements Statement {}

    record DefineProfile(
            List<String> names, Defining mode, @Nullable List<SettingRule> rules, UserOptions.@Nullable Names holders)
            implements Statement {}

    record DropProfiles(List<String> names, boolean ifExists) implements Statement {}

    record ShowCreateProfile(String name) implements Statement {}

    record DropAccounts(List<String> names, boolean roles, boolean ifExists) implements Statement {}

    /** GRANT, or else REVOKE. {@code grantOption} is WITH GRANT OPTION, or GRANT OPTION FOR. */
    record GrantPrivileges(
            boolean grants,
            List<Permission> permissions,
            UserOptions.Names grantees,
            boolean grantOption,
            boolean replace)
            implements Statement {}

    record GrantRoles(boolean grants, UserOptions.Names roles, UserOptions.Names grantees, boolean replace)
            implements Statement {}

    record CreateToken(
            UserOptions.@Nullable Deadline deadline,
            @Nullable List<Permission> grants) implements Statement {}

    /** DROP TOKEN, which names the token by its id or by its text. */
    record DropToken(String token, boolean ifExists) implements Statement {}

    record ShowTokens(String user) implements Statement {}

    record ShowGrants(String name) implements Statement {}

    record ShowAccounts(boolean roles) implements Statement {}

    record ShowCreateAccount(String name, boolean role) implements Statement {}

    /** The condition is on the columns of system.processes. */
    record Kill(Expr where, KillMode mode) implements Statement {}

    enum KillMode {
        ASYNC,
        SYNC,
        TEST
    }

    record Backup(BackupRequest request) implements Statement {}

    record Restore(BackupRequest request) implements Statement {}

    record CheckView(Name view) implements Statement {}

    record Explain(Query query, ExplainOptions options) implements Statement {}

    record ExplainRefresh(Name view) implements Statement {}

    record Use(String database) implements Statement {}

    /** {@code SET name = value}; {@code = DEFAULT} resets. */
    record Assign(Map<String, String> changed, List<String> reset) implements Statement {}

    /** {@code SHOW .. [FROM database] [[NOT] LIKE | ILIKE pattern]}. The filter is a condition on the identifier {@code name}. */
    record Show(
            Listing listing,
            @Nullable String database,
            @Nullable Expr filter) implements Statement {}

    enum Listing {
        DATABASES,
        TABLES,
        /** SHOW FULL TABLES lists the tables with their engines. */
        FULL_TABLES,
        MATERIALIZED_VIEWS,
        DICTIONARIES
    }

    record ShowCreate(Name name) implements Statement {}

    record ShowCreateDatabase(String name) implements Statement {}

    record Describe(From subject) implements Statement {}

    record Exists(Name name) implements Statement {}

    record ExistsDatabase(String name) implements Statement {}
}

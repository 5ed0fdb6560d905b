package dev.freshet.session;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Rights;
import dev.freshet.advice.AutomaticViews;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.account.GrantHandler;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The privileges that statements need on what they name. What their queries read, the analyzer checks. */
final class RequiredPrivileges {
    private static final Map<Class<? extends Alteration>, Privilege> FOR_ALTERATION = Map.ofEntries(
            Map.entry(Alteration.Update.class, Privilege.ALTER_UPDATE),
            Map.entry(Alteration.ResetColumn.class, Privilege.ALTER_UPDATE),
            Map.entry(Alteration.Delete.class, Privilege.ALTER_DELETE),
            Map.entry(Alteration.DeleteExpired.class, Privilege.ALTER_DELETE),
            Map.entry(Alteration.AddColumn.class, Privilege.ALTER_ADD_COLUMN),
            Map.entry(Alteration.DropColumn.class, Privilege.ALTER_DROP_COLUMN),
            Map.entry(Alteration.RenameColumn.class, Privilege.ALTER_RENAME_COLUMN),
            Map.entry(Alteration.ModifyColumn.class, Privilege.ALTER_MODIFY_COLUMN),
            Map.entry(Alteration.RemoveProperty.class, Privilege.ALTER_MODIFY_COLUMN),
            Map.entry(Alteration.ModifyOrderBy.class, Privilege.ALTER_ORDER_BY),
            Map.entry(Alteration.ModifySampleBy.class, Privilege.ALTER_ORDER_BY),
            Map.entry(Alteration.ModifyTtl.class, Privilege.ALTER_TTL),
            Map.entry(Alteration.MaterializeTtl.class, Privilege.ALTER_TTL),
            Map.entry(Alteration.AddElement.class, Privilege.ALTER_TABLE),
            Map.entry(Alteration.DropElement.class, Privilege.ALTER_TABLE),
            Map.entry(Alteration.ModifyComment.class, Privilege.ALTER_SETTINGS),
            Map.entry(Alteration.ModifySettings.class, Privilege.ALTER_SETTINGS));

    private final Caller caller;
    private final Schema schema;

    RequiredPrivileges(Caller caller) {
        this.caller = caller;
        this.schema = caller.schema();
    }

    /** Lets anyone send the statement, since it shows or changes only what is the user's. */
    void nothing(Statement statement) {}

    void global(Privilege privilege) {
        caller.authority().require(privilege, Place.EVERYWHERE);
    }

    void onDatabase(Privilege privilege, String database) {
        caller.authority().require(privilege, new Place(database, null));
    }

    /** Sessions start in {@code default}, so its name is no secret. */
    void seeDatabase(@Nullable String database) {
        if (database != null && !database.equals("default") && !database.equals(Schema.SYSTEM)) {
            onDatabase(Privilege.SHOW_DATABASES, database);
        }
    }

    /** Requires the privilege on the named object, or on everything if there is no name. */
    void on(Privilege privilege, @Nullable Name name) {
        if (name == null) {
            global(privilege);
        } else if (!caller.qualify(name).database().equals(Schema.SYSTEM)
                || !Privilege.SHOW.parts(Privilege.Level.TABLE).contains(privilege)) {
            ViewRights.requireNotHiddenTable(caller.qualify(name));
            caller.authority().require(privilege, caller.qualify(name).place());
        }
    }

    /** Requires a privilege that a view passes on to its target. */
    void onRows(Privilege privilege, Name name) {
        new ViewRights(schema).require(caller.authority(), privilege, caller.qualify(name));
    }

    /** For an action that reaches every row, whatever the user's policies say. */
    void onAllRows(Privilege privilege, Name name, String action) {
        onRows(privilege, name);
        new ViewRights(schema).requireUnfiltered(caller.authority(), caller.qualify(name), action);
    }

    private Statement.Kind kindOf(QualifiedName name, Statement.Kind ifAbsent) {
        return schema.find(name)
                .or(() -> schema.findDetached(name))
                .map(found -> found instanceof DictionaryView
                        ? Statement.Kind.DICTIONARY
                        : found instanceof ViewDefinition ? Statement.Kind.VIEW : Statement.Kind.TABLE)
                .orElse(ifAbsent);
    }

    void create(Name name, Statement.OnExists onExists, Statement.Kind kind) {
        Name created = caller.qualifyNew(name).syntax();
        if (AutomaticViews.DATABASE.equals(created.database())) {
            // No backup would have it, and the server would take a managed view there for one of its own to drop.
            throw new QueryException(
                    ACCESS_DENIED, "Only the server puts anything into the database of automatic views");
        } else if (Place.isTemporary(created.database())) {
            global(Privilege.CREATE_TEMPORARY_TABLE);
        }
        on(Privilege.valueOf("CREATE_" + kind), created);
        if (onExists == Statement.OnExists.REPLACE) {
            drop(created, kind);
        }
    }

    void drop(Name name, Statement.Kind ifAbsent) {
        on(Privilege.valueOf("DROP_" + kindOf(caller.qualify(name), ifAbsent)), name);
    }

    /** Whose the dropped object is, the handler checks. */
    void undrop(Statement.Undrop undrop) {
        QualifiedName name = caller.qualifyNew(undrop.name());
        on(Privilege.SHOW_TABLES, name.syntax());
    }

    /** A bucket's owner can read what is put there, and a backup of everything has all rows and credentials. The handler checks each object of any other. */
    void backup(BackupRequest request) {
        global(Privilege.BACKUP);
        boolean toBucket = request.location() instanceof BackupRequest.Bucket;
        global(!toBucket ? Privilege.FILE : request.isOfEverything() ? Privilege.ALL : Privilege.S3);
        Stream.ofNullable(request.base()).forEach(this::readBackup);
        seeItems(request);
    }

    void restore(BackupRequest request) {
        global(request.isOfEverything() ? Privilege.ALL : Privilege.BACKUP);
        Stream.concat(Stream.of(request.location()), Stream.ofNullable(request.base()))
                .forEach(this::readBackup);
        seeItems(request);
    }

    /** Only BACKUP can put a backup among the server's files. One in a bucket may be anybody's work, and DuckDB must trust what it opens. */
    private void readBackup(BackupRequest.Location location) {
        global(location instanceof BackupRequest.Bucket ? Privilege.ALL : Privilege.FILE);
    }

    private void seeItems(BackupRequest request) {
        for (BackupRequest.Item item : request.items()) {
            if (item instanceof BackupRequest.Table table) {
                on(Privilege.SELECT, table.name());
            } else if (item instanceof BackupRequest.Database database) {
                seeDatabase(database.name());
            }
        }
    }

    void createTable(Statement.CreateTable create) {
        create(create.name(), create.onExists(), Statement.Kind.TABLE);
        if (create.like() != null) {
            on(Privilege.SHOW_COLUMNS, create.like());
        }
        if (create.contents() == Statement.Contents.CLONED) {
            onAllRows(Privilege.SELECT, requireNonNull(create.like()), "cloning it");
        }
        if (create.query() != null || create.contents() == Statement.Contents.CLONED) {
            on(Privilege.INSERT, caller.qualifyNew(create.name()).syntax());
        }
    }

    void createStream(Statement.CreateStream create) {
        create(create.name(), create.onExists(), Statement.Kind.TABLE);
        new ViewRights(schema).requireRows(caller.authority(), caller.qualify(create.source()));
        if (create.at() != null) {
            on(Privilege.SELECT, create.at());
        }
    }

    void describe(Statement.Describe describe) {
        if (describe.subject() instanceof From.Table table) {
            on(Privilege.SHOW_COLUMNS, table.name());
        }
    }

    void insert(Statement.Insert insert) {
        QualifiedName table = caller.qualify(insert.table());
        if (!insert.columns().isEmpty() && caller.authority().hasOnlyOnColumns(Privilege.INSERT, table.place())) {
            insert.columns()
                    .forEach(column -> caller.authority()
                            .require(Privilege.INSERT, table.place().column(String.join(".", column.parts()))));
            new ViewRights(schema).requireBehind(caller.authority(), Privilege.INSERT, table);
        } else {
            onRows(Privilege.INSERT, insert.table());
        }
        if (insert.source() instanceof Statement.Infile) {
            global(Privilege.FILE);
        }
    }

    void attach(Statement.Attach command) {
        if (command.attach()) {
            create(
                    command.name(),
                    Statement.OnExists.FAIL,
                    kindOf(caller.qualify(command.name()), Statement.Kind.TABLE));
        } else {
            drop(command.name(), Statement.Kind.TABLE);
        }
    }

    void rename(Statement.Rename rename) {
        for (int i = 0; i < rename.from().size(); i++) {
            move(rename.from().get(i), rename.to().get(i));
            if (rename.exchange()) {
                move(rename.to().get(i), rename.from().get(i));
            }
        }
    }

    /** The rights are asked on the whole databases, which also covers a table that is created meanwhile. */
    void renameDatabase(Statement.RenameDatabase rename) {
        Stream.of(Privilege.DROP_DATABASE, Privilege.DROP_TABLE, Privilege.SELECT)
                .forEach(each -> onDatabase(each, rename.from()));
        Stream.of(Privilege.CREATE_DATABASE, Privilege.CREATE_TABLE, Privilege.INSERT)
                .forEach(each -> onDatabase(each, rename.to()));
        schema.listed(caller.authority()).stream()
                .map(Definition::name)
                .filter(name -> name.database().equals(rename.from()))
                .forEach(name -> move(name.syntax(), new QualifiedName(rename.to(), name.table()).syntax()));
    }

    /** Grants go by name, so under its new name a table may be open to users who could not read it before. */
    private void move(Name from, Name to) {
        on(Privilege.SELECT, from);
        caller.authority().requireUnfiltered(caller.qualify(from).place(), "renaming it");
        drop(from, Statement.Kind.TABLE);
        create(to, Statement.OnExists.FAIL, kindOf(caller.qualify(from), Statement.Kind.TABLE));
        on(Privilege.INSERT, to);
    }

    void alter(Statement.Alter alter) {
        for (Alteration command : alter.commands()) {
            if (command instanceof Alteration.OnPartition partition) {
                partition(alter.table(), partition);
            } else if (command instanceof Alteration.ModifyQuery || command instanceof Alteration.ConvertToManaged) {
                on(Privilege.ALTER_VIEW_MODIFY_QUERY, alter.table());
            } else if (command instanceof Alteration.ModifyRefresh) {
                on(Privilege.ALTER_VIEW_MODIFY_REFRESH, alter.table());
            } else {
                onAllRows(requireNonNull(FOR_ALTERATION.get(command.getClass())), alter.table(), "changing it");
                requireAllColumns(caller.qualify(alter.table()), command);
            }
        }
    }

    /** A rename, a default or a TTL could reveal a column that is kept from the user. An UPDATE or a DELETE of a table is checked by column. */
    private void requireAllColumns(QualifiedName name, Alteration command) {
        if ((command instanceof Alteration.Update || command instanceof Alteration.Delete)
                && schema.find(name, TableDefinition.class).isPresent()) {
            return;
        }
        Stream.concat(Stream.of(name), schema.tableBehind(name).map(TableDefinition::name).stream())
                .forEach(each -> caller.authority().requireAllColumns(each.place()));
    }

    private void partition(Name table, Alteration.OnPartition command) {
        List<Privilege> own = switch (command.action()) {
            case DROP, DETACH -> List.of(Privilege.ALTER_DELETE);
            case ATTACH -> List.of(Privilege.INSERT);
            case REPLACE -> List.of(Privilege.ALTER_DELETE, Privilege.INSERT);
            case MOVE -> List.of(Privilege.ALTER_DELETE, Privilege.SELECT);
        };
        own.forEach(privilege -> onAllRows(privilege, table, "changing its partitions"));
        if (command.other() != null) {
            onAllRows(
                    command.action() == Alteration.PartitionAction.MOVE ? Privilege.INSERT : Privilege.SELECT,
                    command.other(),
                    "copying its partitions");
        }
    }

    void truncate(Statement.Truncate truncate) {
        on(Privilege.TRUNCATE, truncate.table());
        new ViewRights(schema).requireUnfiltered(caller.authority(), caller.qualify(truncate.table()), "emptying it");
    }

    /** A plain OPTIMIZE does only what the background may do at any time. */
    void optimize(Statement.Optimize optimize) {
        if (optimize.deduplicateBy() != null || optimize.cleanup()) {
            onAllRows(Privilege.OPTIMIZE, optimize.table(), "removing rows from it");
        } else {
            onRows(Privilege.OPTIMIZE, optimize.table());
        }
    }

    /** Only a dictionary on another host has anything to load. */
    void reload(Statement.ReloadDictionary reload) {
        Name name = reload.name();
        if (name != null) {
            on(Privilege.SHOW_TABLES, name);
        }
        if (schema.all(DictionaryView.class).stream()
                .anyMatch(view -> view.innerTable().isPresent()
                        && (name == null || view.name().equals(caller.qualify(name))))) {
            on(Privilege.SYSTEM_VIEWS, name);
        }
    }

    void switchMerges(Statement.SwitchMerges command) {
        if (command.table() == null) {
            global(Privilege.SYSTEM_MERGES);
        } else {
            onRows(Privilege.SYSTEM_MERGES, command.table());
        }
    }

    /** What a REVOKE really takes away is known only at its commit, and is checked there. */
    void grant(Statement.GrantPrivileges grant) {
        caller.authority()
                .requireGrantOption(
                        grant.grants() ? Rights.of(GrantHandler.qualified(caller, grant.permissions())) : Rights.NONE);
    }

    void tokens(Statement statement) {
        if (!caller.authority().has(Privilege.ALTER_USER, Place.EVERYWHERE)) {
            global(Privilege.CREATE_TOKEN);
        }
    }

    void createGlobal(Privilege create, Privilege drop, Statement.OnExists onExists) {
        global(create);
        if (onExists == Statement.OnExists.REPLACE) {
            global(drop);
        }
    }

    void define(Statement.Defining mode, Privilege create, Privilege alter, Privilege drop) {
        if (mode.alters()) {
            global(alter);
        } else {
            createGlobal(create, drop, Statement.OnExists.valueOf(mode.name()));
        }
    }

    /** Requires the privilege unless the account is the user's own. */
    void seeAccount(String name, Privilege privilege) {
        if (!name.isEmpty() && !name.equals(caller.authority().user().name())) {
            global(privilege);
        }
    }
}

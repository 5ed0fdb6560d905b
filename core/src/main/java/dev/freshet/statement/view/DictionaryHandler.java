package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.UNACCEPTABLE_URL;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.format.Formats;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.WebSource;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.dictionary.DictionaryLoader;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** CREATE DICTIONARY. */
record DictionaryHandler(DictionaryView view, QueryPlanner planner, ViewDefinitions definitions)
        implements ViewHandler {
    @Override
    public void create(Statement statement) {
        Statement.CreateDictionary create = (Statement.CreateDictionary) statement;
        ColumnDefinition.requireDistinct(
                view.dictionary().columns().stream()
                        .map(Dictionary.Attribute::name)
                        .toList(),
                create.name().position());
        // The source's USER is the definer. Naming another takes SET DEFINER, in place of that user's password.
        SqlSecurity security = new SqlSecurity(view.dictionary().source().user(), SqlSecurity.Kind.DEFINER);
        WebSource web = view.dictionary().source().web();
        if (web != null) {
            createLoaded(create, web, security);
            return;
        }
        create(
                create,
                write -> view.with(missingTable(write)
                        .map(table -> definitions.defineAhead(write, view, List.of(table), security))
                        .orElseGet(() ->
                                definitions.define(write, planner.describer(write), view, create.name(), security))),
                (write, created) -> {
                    if (missingTable(write).isEmpty()) {
                        planner.describer(write).check(created);
                    }
                });
    }

    /**
     * The first rows commit with the definition, so the views on a dictionary that is replaced never lack them. As in
     * ClickHouse, a source that fails does not fail the CREATE.
     */
    private void createLoaded(Statement.CreateDictionary create, WebSource web, SqlSecurity security) {
        Caller caller = definitions.caller();
        caller.authority().require(Privilege.URL, Place.EVERYWHERE);
        caller.authority().requireSettings(web.settings());
        // What no later load could get past is refused now.
        Formats.reader(web.format());
        QuerySettings.DEFAULTS.with(web.settings());
        Function<Write, DictionaryView> define = write -> view.with(definitions.defineLoaded(write, view, security));
        AtomicBoolean isLoading = new AtomicBoolean();
        BiConsumer<Write, DictionaryView> load = (write, created) -> {
            isLoading.set(true);
            new DictionaryLoader(planner.queries(), caller.cancellation()).load(write, created);
            isLoading.set(false);
        };
        try {
            create(create, define, load);
        } catch (QueryException failure) {
            if (!isLoading.get() || failure.code() == UNACCEPTABLE_URL) {
                throw failure;
            }
            caller.cancellation().check();
            try {
                // The failure may have aborted the transaction, so this takes a new one.
                create(create, define, (write, created) -> DictionaryLoader.noteFailure(write, created, failure));
            } catch (QueryException refusal) {
                throw refusal.code() == HAVE_DEPENDENT_OBJECTS ? failure : refusal;
            }
        }
    }

    private void create(
            Statement.CreateDictionary create,
            Function<Write, DictionaryView> define,
            BiConsumer<Write, DictionaryView> finish) {
        definitions.creation().run(create.name(), create.onExists(), schema -> List.of(), define, finish);
    }

    /** ClickHouse loads a dictionary at its first use, so a dump of a schema may create it before its table. */
    private Optional<QualifiedName> missingTable(Write write) {
        return Optional.ofNullable(view.dictionary().source().table())
                .map(name -> new QualifiedName(
                        Objects.requireNonNullElse(
                                name.database(), definitions.caller().database()),
                        name.table()))
                .filter(name ->
                        write.schema().find(name).isEmpty() && !name.database().equals("system"))
                .filter(name -> !name.equals(view.name()) && view.namesOnlyItsTable());
    }
}

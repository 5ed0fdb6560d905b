package dev.freshet.statement;

import static dev.freshet.error.ErrorCode.READONLY;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.sql.Statement;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds each statement's handler. */
public final class Statements {
    private record Handler<S extends Statement>(Class<S> type, boolean writes, BiConsumer<Execution, S> action) {
        void run(Execution execution, Statement statement) {
            action.accept(execution, type.cast(statement));
        }
    }

    private static final Map<Class<?>, Handler<?>> HANDLERS = Stream.<Handler<?>>of(
                    reads(Statement.Select.class, SelectHandler::run),
                    reads(Statement.Explain.class, ExplainHandler::query),
                    reads(Statement.ExplainRefresh.class, ExplainHandler::refresh),
                    reads(Statement.Show.class, ShowHandler::list),
                    reads(Statement.ShowCreate.class, ShowHandler::create),
                    reads(Statement.ShowCreateDatabase.class, ShowHandler::createDatabase),
                    reads(Statement.Describe.class, ShowHandler::describe),
                    reads(Statement.ShowStreams.class, StreamHandler::show),
                    reads(Statement.DescribeStream.class, StreamHandler::describe),
                    reads(Statement.CheckView.class, CheckHandler::run),
                    reads(Statement.Exists.class, ShowHandler::exists),
                    reads(Statement.ExistsDatabase.class, ShowHandler::existsDatabase),
                    reads(Statement.Use.class, DatabaseHandler::use),
                    reads(
                            Statement.Assign.class,
                            (execution, set) -> execution.session().set(set.changed(), set.reset())),
                    writes(Statement.CreateDatabase.class, DatabaseHandler::create),
                    writes(Statement.DropDatabase.class, DatabaseHandler::drop),
                    writes(
                            Statement.CreateTable.class,
                            (execution, create) ->
                                    LiveFallback.run(execution, attempt -> CreateTableHandler.run(attempt, create))),
                    writes(Statement.CreateView.class, CreateViewHandler::plain),
                    writes(Statement.CreateMaterializedView.class, CreateViewHandler::materialized),
                    writes(Statement.CreateStream.class, StreamHandler::create),
                    writes(Statement.DropStream.class, StreamHandler::drop),
                    writes(Statement.Consume.class, StreamHandler::consume),
                    writes(Statement.ClusterView.class, AlterViewHandler::cluster),
                    writes(Statement.ConfigureView.class, AlterViewHandler::configure),
                    writes(Statement.Drop.class, DropHandler::run),
                    writes(Statement.Insert.class, InsertHandler::run),
                    writes(
                            Statement.Alter.class,
                            (execution, alter) ->
                                    LiveFallback.run(execution, attempt -> AlterHandler.run(attempt, alter))),
                    writes(Statement.Truncate.class, UpkeepHandler::truncate),
                    writes(Statement.Optimize.class, OptimizeHandler::run),
                    writes(Statement.Rename.class, RenameHandler::rename),
                    writes(Statement.Attach.class, RenameHandler::attach),
                    writes(Statement.Refresh.class, UpkeepHandler::refresh),
                    writes(Statement.SwitchMerges.class, SystemHandler::merges),
                    writes(Statement.SteerView.class, SystemHandler::views),
                    writes(Statement.FakeTime.class, SystemHandler::fakeTime),
                    writes(Statement.CreateWorkload.class, WorkloadHandler::create),
                    writes(Statement.DropWorkload.class, WorkloadHandler::drop))
            .collect(Collectors.toMap(Handler::type, handler -> handler));

    private Statements() {}

    private static <S extends Statement> Handler<S> reads(Class<S> type, BiConsumer<Execution, S> action) {
        return new Handler<>(type, false, action);
    }

    private static <S extends Statement> Handler<S> writes(Class<S> type, BiConsumer<Execution, S> action) {
        return new Handler<>(type, true, action);
    }

    public static void run(Execution execution, Statement statement, boolean readOnly) {
        Handler<?> handler = requireNonNull(HANDLERS.get(statement.getClass()));
        if (readOnly && handler.writes()) {
            throw new QueryException(READONLY, "This request may only read. Over HTTP, send changes with POST");
        }
        handler.run(execution, statement);
    }
}

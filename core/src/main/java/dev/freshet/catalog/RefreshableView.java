package dev.freshet.catalog;

import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import dev.freshet.format.codec.Header;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view whose query runs on a schedule. The layout is that of its inner table. */
public record RefreshableView(
        Header header, @Nullable QualifiedName to, TableLayout layout, RefreshClause refresh, List<Expr> expectations)
        implements RefreshingView, TargetView {
    @Override
    public RefreshableView with(Header other) {
        return new RefreshableView(other, to, layout, refresh, expectations);
    }

    public RefreshableView withRefresh(RefreshClause other) {
        return new RefreshableView(header, to, layout, other, expectations);
    }

    @Override
    public Settings settings() {
        return ScheduleSettings.REFRESH.of(refresh.settings());
    }

    public boolean replaces() {
        return refresh.mode() == RefreshClause.Mode.REPLACE;
    }

    public boolean appendsIncrementally() {
        return refresh.mode() == RefreshClause.Mode.APPEND_INCREMENTAL;
    }

    @Override
    public List<QualifiedName> dependencies() {
        return refresh.dependsOn().stream()
                .map(each -> QualifiedName.of(each, name().database()))
                .toList();
    }

    @Override
    public Statement syntax() {
        return new Statement.CreateMaterializedView(
                name().syntax(),
                Statement.OnExists.FAIL,
                to == null ? null : to.syntax(),
                columns(),
                List.of(),
                layout,
                false,
                refresh,
                false,
                expectations,
                query().definer().syntax(),
                query().syntax(),
                comment());
    }
}

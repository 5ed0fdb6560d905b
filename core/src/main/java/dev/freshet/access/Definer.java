package dev.freshet.access;

import dev.freshet.sql.tree.SqlSecurity;
import org.jspecify.annotations.Nullable;

/**
 * Whose rights a view's query has. The components' names are the stored format.
 *
 * @param limit is that of the token with which the view was made, if it had one
 */
public record Definer(
        String user, SqlSecurity.Kind security, @Nullable Rights limit) {
    public static final Definer DEFAULT = new Definer(Account.DEFAULT.name(), SqlSecurity.Kind.DEFINER, null);

    public SqlSecurity syntax() {
        return new SqlSecurity(user, security);
    }
}

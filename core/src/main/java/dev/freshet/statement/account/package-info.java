/** The handlers of statements on users, roles, grants and tokens. */
@NullMarked
package dev.freshet.statement.account;

import org.jspecify.annotations.NullMarked;

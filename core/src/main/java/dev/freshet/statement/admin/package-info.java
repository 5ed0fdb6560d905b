/** The handlers of statements that run the server: backups, KILL, SYSTEM and workloads. */
@NullMarked
package dev.freshet.statement.admin;

import org.jspecify.annotations.NullMarked;

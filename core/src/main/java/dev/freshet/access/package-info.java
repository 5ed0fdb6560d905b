/** Users, roles, tokens and what they may do. Everything here is immutable but the record of logins. */
@NullMarked
package dev.freshet.access;

import org.jspecify.annotations.NullMarked;

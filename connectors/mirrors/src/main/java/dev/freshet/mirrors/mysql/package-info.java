/** Reads the tables of MySQL and MariaDB, and follows their binary log. */
@NullMarked
package dev.freshet.mirrors.mysql;

import org.jspecify.annotations.NullMarked;

/** MySQL and MariaDB as sources. */
@NullMarked
package io.incremental.nifi.mysql;

import org.jspecify.annotations.NullMarked;

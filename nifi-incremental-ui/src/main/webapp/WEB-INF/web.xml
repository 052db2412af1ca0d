<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
    <display-name>nifi-incremental-ui</display-name>
    <servlet>
        <servlet-name>pages</servlet-name>
        <servlet-class>io.incremental.nifi.web.PagesServlet</servlet-class>
    </servlet>
    <servlet-mapping>
        <servlet-name>pages</servlet-name>
        <url-pattern>/api/*</url-pattern>
    </servlet-mapping>
    <absolute-ordering/>
</web-app>

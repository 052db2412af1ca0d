ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/617f376d643837ceae48c5420230b252","clustered":false,"suspended":[]}';

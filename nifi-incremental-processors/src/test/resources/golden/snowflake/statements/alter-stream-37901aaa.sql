ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/799a1df357fe3edf8cf46066ff4703cd","clustered":false,"suspended":[]}';
